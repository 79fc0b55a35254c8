"""Runs real Terraform and OpenTofu offline."""

import json
import os
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

# Terraform checks the aws provider's 1.3 GB before each command.
TIMEOUT_SECONDS = 180

# With the host spelt out, OpenTofu takes the same copies as Terraform.
PROVIDERS = """
terraform {
  required_providers {
    null   = { source = "registry.terraform.io/hashicorp/null" }
    random = { source = "registry.terraform.io/hashicorp/random" }
  }
}
"""

Files = Mapping[str, str]

both_tools = pytest.mark.parametrize("tool", ["terraform", "tofu"])


def write(directory: Path, files: Files) -> None:
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Lab:
    """One test's directory, and an environment with nothing of the caller's but PATH."""

    root: Path
    env: dict[str, str]

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def bin(self) -> Path:
        """First on PATH; holds the tfsift under test."""
        return self.root / "bin"

    def attempt(self, *argv: str, env: Mapping[str, str] | None = None, merge: bool = False) -> Result:
        """Runs a command whose standard input never ends, so that reading it fails the test."""
        reader, writer = os.pipe()
        with (
            open(reader) as stdin,
            open(writer, "w"),
            subprocess.Popen(
                argv,
                cwd=self.work,
                env={**self.env, **(env or {})},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge else subprocess.PIPE,
                start_new_session=True,
            ) as process,
        ):
            try:
                stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                pytest.fail(f"{argv} hangs; does it read standard input?")
        return Result(process.returncode, stdout.decode(), (stderr or b"").decode())

    def run(self, *argv: str, env: Mapping[str, str] | None = None, merge: bool = False) -> str:
        """The output of a command that must succeed."""
        result = self.attempt(*argv, env=env, merge=merge)
        assert result.status == 0, f"{argv}\n{result.stdout}{result.stderr}"
        return result.stdout

    def apply(self, tool: str, files: Files) -> None:
        write(self.work, files)
        self.run(tool, "init", "-input=false", "-no-color")
        self.run(tool, "apply", "-input=false", "-no-color", "-auto-approve")


def open_lab(root: Path, binary: Path, plugins: Path) -> Lab:
    # With a mirror as the only source, no registry is asked.
    mirror = f"provider_installation {{\n  filesystem_mirror {{\n    path = {json.dumps(str(plugins))}\n  }}\n}}\n"
    write(root, {"terraformrc": mirror})
    env = {
        "PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(root),
        "CHECKPOINT_DISABLE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "TF_CLI_CONFIG_FILE": str(root / "terraformrc"),
    }
    lab = Lab(root, env)
    lab.work.mkdir()
    lab.bin.mkdir()
    (lab.bin / "tfsift").symlink_to(binary)
    return lab


def check(result: Result, status: int, *words: str) -> None:
    assert result.status == status, result.stdout + result.stderr
    for each in words:
        assert each in result.stdout + result.stderr
