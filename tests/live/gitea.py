"""Starts the `gitea` on PATH on loopback, set to make no outside calls, and talks to its API."""

import base64
import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

OWNER, BOT, OTHER = "platform", "plan-bot", "other"
REPO = f"{OWNER}/infra"
PASSWORD = secrets.token_hex(16)
TIMEOUT = 30

Json = Any
Env = dict[str, str]

SETTINGS = """\
RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
DEFAULT_ACTIONS_URL = self
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[log]
LEVEL = Warn
"""

# A proxy from the environment must not see these requests.
open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def wait_for(what: str, attempt: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if found := attempt():
                return found
        time.sleep(0.1)
    raise TimeoutError(f"gave up waiting for {what}")


class Gitea:
    """A running server, with a token for each user and one repository."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.tokens: dict[str, str] = {}

    def request(self, method: str, path: str, body: Json = None, headers: Env | None = None) -> Json:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        with open_url(urllib.request.Request(self.url + path, data, headers, method=method), timeout=TIMEOUT) as reply:
            text = reply.read().decode()
            return json.loads(text) if "json" in reply.headers.get_content_type() else text

    def api(self, method: str, path: str, body: Json = None, user: str = OWNER) -> Json:
        return self.request(method, f"/api/v1{path}", body, {"Authorization": f"token {self.tokens[user]}"})

    def token(self, user: str, *scopes: str) -> str:
        login = {"Authorization": "Basic " + base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()}
        body = {"name": secrets.token_hex(8), "scopes": scopes}
        return str(self.request("POST", f"/api/v1/users/{user}/tokens", body, login)["sha1"])

    def populate(self) -> None:
        self.tokens[OWNER] = self.token(OWNER, "all")
        self.api("POST", "/user/repos", {"name": "infra", "private": True, "auto_init": True, "default_branch": "main"})
        for user in (BOT, OTHER):
            account = {"username": user, "email": f"{user}@example.com", "password": PASSWORD}
            self.api("POST", "/admin/users", account | {"must_change_password": False})
            # A writer may edit anyone's comment, so only tfsift's own care protects them.
            self.api("PUT", f"/repos/{REPO}/collaborators/{user}", {"permission": "write"})
            self.tokens[user] = self.token(user, "write:issue", "read:repository", "read:user")

    def pull_request(self, path: str = "main.tf", content: str = "# changed\n", repo: str = REPO) -> int:
        branch = f"change-{secrets.token_hex(4)}"
        change = {"new_branch": branch, "content": base64.b64encode(content.encode()).decode()}
        self.api("POST", f"/repos/{repo}/contents/{path}", change)
        return int(
            self.api("POST", f"/repos/{repo}/pulls", {"title": branch, "head": branch, "base": "main"})["number"]
        )

    def take_job(self) -> Json:
        """Registers as a runner, and returns the `github` context of the next job, with its real token."""
        service = "/api/actions/runner.v1.RunnerService"
        invitation = self.api("POST", f"/repos/{REPO}/actions/runners/registration-token")["token"]
        runner = self.request("POST", f"{service}/Register", {"name": "test", "token": invitation, "labels": ["test"]})
        login = {"x-runner-uuid": runner["runner"]["uuid"], "x-runner-token": runner["runner"]["token"]}
        return wait_for("a job", lambda: self.request("POST", f"{service}/FetchTask", {}, login).get("task"))["context"]


@contextlib.contextmanager
def start_gitea(home: Path) -> Iterator[Gitea]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home.mkdir()
    (home / "app.ini").write_text(SETTINGS.format(port=port))
    command = ["gitea", "--work-path", str(home), "--config", str(home / "app.ini")]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "USER": "gitea"}
    admin = ["--admin", "--username", OWNER, "--password", PASSWORD, "--email", f"{OWNER}@example.com"]
    with (home / "output").open("w") as log:
        output: dict[str, Any] = {"env": env, "stdout": log, "stderr": log}
        server = None
        try:
            for step in (["migrate"], ["admin", "user", "create", *admin]):
                subprocess.run(command + step, check=True, timeout=TIMEOUT, **output)
            server = subprocess.Popen([*command, "web"], start_new_session=True, **output)
            gitea = Gitea(f"http://127.0.0.1:{port}")
            wait_for("Gitea to start", lambda: gitea.request("GET", "/api/v1/version"))
            gitea.populate()
            yield gitea
        except Exception:
            print((home / "output").read_text()[-4000:], file=sys.stderr)
            raise
        finally:
            if server:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)
                server.wait()
