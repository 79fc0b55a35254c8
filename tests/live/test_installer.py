"""The Action's installer, with releases served by a real Gitea."""

import hashlib
import io
import os
import tarfile
from pathlib import Path

from gitea import OWNER
from places import ROOT
from pull_request import PullRequest, Result, run


def install(pr: PullRequest, tag: str, status: int = 0, path: str = os.defpath) -> Result:
    """Runs the installer, with a cargo that only prints its arguments."""
    cargo = pr.directory / "cargo"
    cargo.write_text('#!/bin/sh\necho cargo "$@"\n')
    cargo.chmod(0o755)
    env = {
        "PATH": f"{pr.directory}:{path}",
        "RELEASE_URL": f"{pr.gitea.url}/{OWNER}/{tag}/releases/download/{tag}",
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": "X64",
        "RUNNER_TEMP": str(pr.directory),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_PATH": str(pr.directory / "path"),
    }
    return run(["bash", str(ROOT / "action/install.sh")], pr.directory, env, status)


def release(pr: PullRequest, tag: str, is_intact: bool) -> None:
    """Publishes a stand-in for tfsift, in a public repository named after the tag."""
    program, archive = b"#!/bin/sh\necho released\n", io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("tfsift")
        member.size, member.mode = len(program), 0o755
        tar.addfile(member, io.BytesIO(program))
    asset = "tfsift-x86_64-unknown-linux-musl.tar.gz"
    digest = hashlib.sha256(archive.getvalue() if is_intact else b"").hexdigest()
    sums = f"{'0' * 64}  tfsift-aarch64-apple-darwin.tar.gz\n{digest}  {asset}\n"
    pr.gitea.api("POST", "/user/repos", {"name": tag, "auto_init": True})
    release = pr.gitea.api("POST", f"/repos/{OWNER}/{tag}/releases", {"tag_name": tag})["id"]
    for name, content in ((asset, archive.getvalue()), ("SHA256SUMS", sums.encode())):
        pr.gitea.api("POST", f"/repos/{OWNER}/{tag}/releases/{release}/assets?name={name}", content)


def test_installer_prefers_the_tfsift_on_path(pr: PullRequest) -> None:
    log = install(pr, "absent", path=f"{pr.binary.parent}:{os.defpath}").stdout
    assert not log, log
    assert not (pr.directory / "path").exists(), log


def test_installer_replaces_a_tfsift_that_lacks_outputs(pr: PullRequest) -> None:
    older = pr.directory / "older/tfsift"
    older.parent.mkdir()
    older.write_text('#!/bin/sh\ncase $1 in --outputs*) exit 1 ;; esac\necho "tfsift 0.1.0"\n')
    older.chmod(0o755)
    release(pr, "v1.0.2", is_intact=True)
    log = install(pr, "v1.0.2", path=f"{older.parent}:{os.defpath}").stdout
    assert "older than this Action" in log
    installed = Path((pr.directory / "path").read_text().strip()) / "tfsift"
    assert run([str(installed)], pr.directory, {}, 0).stdout == "released\n"


def test_installer_downloads_a_release(pr: PullRequest) -> None:
    release(pr, "v1.0.0", is_intact=True)
    install(pr, "v1.0.0")
    installed = Path((pr.directory / "path").read_text().strip()) / "tfsift"
    assert run([str(installed)], pr.directory, {}, 0).stdout == "released\n"


def test_installer_refuses_a_wrong_checksum(pr: PullRequest) -> None:
    release(pr, "v1.0.1", is_intact=False)
    log = install(pr, "v1.0.1", status=1).stdout
    assert "does not match" in log
    assert not (pr.directory / "tfsift/bin/tfsift").exists(), log


def test_installer_builds_without_a_release(pr: PullRequest) -> None:
    log = install(pr, "absent").stdout
    assert f"cargo install --locked --path {ROOT}" in log
