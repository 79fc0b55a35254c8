"""Posts on a pull request in Gitea, with the command or the Action, and reads what it holds."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from gitea import BOT, REPO, Env, Gitea, Json
from lab import TIMEOUT_SECONDS
from places import ROOT

Result = subprocess.CompletedProcess[str]

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
# How a runner starts a step's script.
BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail"]


def run(command: list[str], directory: Path, env: Env, status: int) -> Result:
    """Nothing is inherited, so the CI that runs these tests cannot lend them its own forge or token."""
    env = {"PATH": os.defpath, "HOME": str(directory)} | env
    result = subprocess.run(
        command,
        cwd=directory,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert result.returncode == status, result.stdout + result.stderr
    for token in filter(None, (env.get("TFSIFT_TOKEN"), env.get("INPUT_TOKEN"))):
        assert token not in result.stdout + result.stderr
    return result


def expand(text: str, context: Env) -> str:
    """Fills in each `${{ NAME }}`. As on a runner, a name without a value gives nothing."""
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: context.get(name[1], ""), text)


@dataclass
class Step:
    """What one run of the Action left."""

    log: str
    summary: str
    outputs: Env


@dataclass
class PullRequest:
    """A pull request without comments, and an empty directory to post from."""

    gitea: Gitea
    binary: Path
    directory: Path
    number: int

    def comment(
        self, text: str, *flags: str, token: str = "", repo: str = REPO, status: int = 0, commit: str = ""
    ) -> Result:
        (self.directory / "plan.json").write_text(text)
        where = ["--forge", "gitea", "--api-url", f"{self.gitea.url}/api/v1", "--repo", repo, "--pr", str(self.number)]
        command = [str(self.binary), "comment", *where, *flags, "plan.json"]
        ci = {"GITEA_ACTIONS": "true", "GITHUB_SHA": commit} if commit else {}
        return run(command, self.directory, {"TFSIFT_TOKEN": token or self.gitea.tokens[BOT]} | ci, status)

    def head(self) -> str:
        return str(self.gitea.api("GET", f"/repos/{REPO}/pulls/{self.number}")["head"]["sha"])

    def prepare_action(self, inputs: Json, env: Env, event: Json = None) -> tuple[list[str], Path, Env]:
        """The command, directory and environment that a runner would give the last step of action.yml."""
        assert inputs.keys() <= ACTION["inputs"].keys()
        context = {"github.token": self.gitea.tokens[BOT], "github.event.pull_request.head.repo.full_name": REPO}
        for name, declared in ACTION["inputs"].items():
            value = inputs.get(name, expand(declared.get("default", ""), context))
            context[f"inputs.{name}"] = value if isinstance(value, str) else json.dumps(value)
        step = ACTION["runs"]["steps"][-1]
        (self.directory / "step.sh").write_text(step["run"])
        files = {
            "GITHUB_EVENT_PATH": json.dumps(event or {"pull_request": {"number": self.number}}),
            "GITHUB_STEP_SUMMARY": "",
            "GITHUB_OUTPUT": "",
        }
        for name, text in files.items():
            (self.directory / name).write_text(text)
        runner = {
            "PATH": f"{self.binary.parent}:{os.defpath}",
            "GITHUB_ACTIONS": "true",
            "GITEA_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": f"{self.gitea.url}/api/v1",
            "GITHUB_REPOSITORY": REPO,
        } | {name: str(self.directory / name) for name in files}
        env = runner | {name: expand(value, context) for name, value in step["env"].items()} | env
        directory = Path(env.get("GITHUB_WORKSPACE", self.directory))
        return [*BASH, str(self.directory / "step.sh")], directory, env

    def action(self, inputs: Json, env: Env, status: int = 0, event: Json = None) -> Step:
        result = run(*self.prepare_action(inputs, env, event), status)
        lines = (self.directory / "GITHUB_OUTPUT").read_text().splitlines()
        written = dict(f"steps.sift.outputs.{line}".split("=", 1) for line in lines)
        outputs = {name: value for name, it in ACTION["outputs"].items() if (value := expand(it["value"], written))}
        return Step(result.stdout + result.stderr, (self.directory / "GITHUB_STEP_SUMMARY").read_text(), outputs)

    def say(self, user: str, body: str) -> Json:
        return self.gitea.api("POST", f"/repos/{REPO}/issues/{self.number}/comments", {"body": body}, user)

    def comments(self) -> list[Json]:
        return list(self.gitea.api("GET", f"/repos/{REPO}/issues/{self.number}/comments"))

    def labels(self, repo: str = REPO) -> list[str]:
        return sorted(label["name"] for label in self.gitea.api("GET", f"/repos/{repo}/issues/{self.number}/labels"))

    def holds(self, *texts: str) -> list[Json]:
        """There is exactly one comment for each text, in this order."""
        comments = self.comments()
        assert len(comments) == len(texts)
        for comment, text in zip(comments, texts, strict=True):
            assert text in comment["body"]
        return comments
