"""Git repositories on disk, which stand for those of a forge."""

from dataclasses import dataclass
from pathlib import Path

from lab import Files, Lab, write

IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


@dataclass
class Remote:
    """A repository whose first branch is `main`."""

    lab: Lab
    path: Path

    def __post_init__(self) -> None:
        if not self.path.exists():
            self.lab.run("git", "init", "--initial-branch=main", str(self.path))
            self.git("commit", "--allow-empty", "--message=Start")

    def git(self, *arguments: str) -> str:
        return self.lab.run("git", *IDENTITY, "-C", str(self.path), *arguments).strip()

    def commit(self, branch: str, files: Files, links: Files | None = None, deleted: tuple[str, ...] = ()) -> str:
        """Gives the commit's id. A new branch starts from `main`."""
        if self.git("branch", "--list", branch):
            self.git("switch", branch)
        else:
            self.git("switch", "--create", branch, "main")
        for name in deleted:
            self.git("rm", "-r", name)
        write(self.path, files)
        for name, target in (links or {}).items():
            (self.path / name).symlink_to(target)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def fork(self, path: Path) -> "Remote":
        self.lab.run("git", "clone", "--branch=main", str(self.path), str(path))
        return Remote(self.lab, path)

    def clone(self, branch: str, to: Path, how: str = "--depth=1") -> None:
        self.lab.run("git", "clone", how, f"--branch={branch}", f"file://{self.path}", str(to))
