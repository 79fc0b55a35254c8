"""Posts on a pull request in Gitea, and reads what it holds."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gitea import BOT, REPO, TIMEOUT, Env, Gitea, Json

Result = subprocess.CompletedProcess[str]


def run(command: list[str], directory: Path, env: Env, status: int) -> Result:
    """Nothing is inherited, so the CI that runs these tests cannot lend them its own forge or token."""
    env = {"PATH": os.defpath, "HOME": str(directory)} | env
    result = subprocess.run(
        command, cwd=directory, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert result.returncode == status, result.stdout + result.stderr
    for token in filter(None, (env.get("TFSIFT_TOKEN"), env.get("INPUT_TOKEN"))):
        assert token not in result.stdout + result.stderr
    return result


@dataclass
class PullRequest:
    """A pull request without comments, and an empty directory to post from."""

    gitea: Gitea
    binary: Path
    directory: Path
    number: int

    def comment(self, text: str, *flags: str, token: str = "", repo: str = REPO, status: int = 0) -> Result:
        (self.directory / "plan.json").write_text(text)
        where = ["--forge", "gitea", "--api-url", f"{self.gitea.url}/api/v1", "--repo", repo, "--pr", str(self.number)]
        command = [str(self.binary), "comment", *where, *flags, "plan.json"]
        return run(command, self.directory, {"TFSIFT_TOKEN": token or self.gitea.tokens[BOT]}, status)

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
