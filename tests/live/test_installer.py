"""The Action's installer, with releases served by a real Gitea."""

import hashlib
import io
import os
import tarfile
from pathlib import Path

from gitea import OWNER
from lab import write
from places import ROOT
from pull_request import PullRequest, Result, run

TAG = "v1.2.3"


def install(pr: PullRequest, name: str, ref: str = TAG, status: int = 0, path: str = os.defpath) -> Result:
    """Runs the installer of the action OWNER/name@ref, with a mock of cargo that only prints its arguments."""
    cargo = pr.directory / "cargo"
    cargo.write_text('#!/bin/sh\necho cargo "$@"\n')
    cargo.chmod(0o755)
    action = pr.directory / "_actions" / OWNER / name / ref
    write(action, {"Cargo.toml": '[package]\nname = "tfsift"\nversion = "1.2.3"\n'})
    env = {
        "PATH": f"{pr.directory}:{path}",
        "RELEASE_SERVER": pr.gitea.url,
        "RUNNER_OS": "Linux",
        "RUNNER_ARCH": "X64",
        "RUNNER_TEMP": str(pr.directory),
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_PATH": str(pr.directory / "path"),
    }
    return run(["bash", str(ROOT / "action/install.sh")], pr.directory, env, status)


def release(pr: PullRequest, repository: str, is_intact: bool) -> None:
    """Publishes a mock of tfsift under TAG, in a new public repository."""
    program, archive = b"#!/bin/sh\necho released\n", io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("tfsift")
        member.size, member.mode = len(program), 0o755
        tar.addfile(member, io.BytesIO(program))
    asset = "tfsift-x86_64-unknown-linux-musl.tar.gz"
    digest = hashlib.sha256(archive.getvalue() if is_intact else b"").hexdigest()
    sums = f"{'0' * 64}  tfsift-aarch64-apple-darwin.tar.gz\n{digest}  {asset}\n"
    pr.gitea.api("POST", "/user/repos", {"name": repository, "auto_init": True, "default_branch": "main"})
    release = pr.gitea.api("POST", f"/repos/{OWNER}/{repository}/releases", {"tag_name": TAG})["id"]
    for name, content in ((asset, archive.getvalue()), ("SHA256SUMS", sums.encode())):
        pr.gitea.api("POST", f"/repos/{OWNER}/{repository}/releases/{release}/assets?name={name}", content)


def test_installer_prefers_the_tfsift_on_path(pr: PullRequest) -> None:
    log = install(pr, "absent", path=f"{pr.binary.parent}:{os.defpath}").stdout
    assert not log, log
    assert not (pr.directory / "path").exists(), log


def test_installer_downloads_the_release_of_its_own_commit_and_builds_any_other(pr: PullRequest) -> None:
    release(pr, "intact", is_intact=True)
    repository = f"/repos/{OWNER}/intact"
    released = pr.gitea.api("POST", f"{repository}/tags", {"tag_name": "v1", "message": "Moves"})["commit"]["sha"]
    later = pr.gitea.api("POST", f"{repository}/contents/later", {"content": "YQ=="})["commit"]["sha"]
    installed = pr.directory / "tfsift/bin/tfsift"
    for ref in (TAG, "v1", released):
        install(pr, "intact", ref)
        assert run([str(installed)], pr.directory, {}, 0).stdout == "released\n"
        installed.unlink()
    assert Path((pr.directory / "path").read_text().split()[0]) == installed.parent
    for ref in ("main", later):
        assert "cargo install --locked" in install(pr, "intact", ref).stdout


def test_installer_refuses_a_wrong_checksum(pr: PullRequest) -> None:
    release(pr, "damaged", is_intact=False)
    log = install(pr, "damaged", status=1).stdout
    assert "does not match" in log
    assert not (pr.directory / "tfsift/bin/tfsift").exists(), log


def test_installer_builds_without_a_release(pr: PullRequest) -> None:
    for ref in (TAG, "main"):
        log = install(pr, "absent", ref).stdout
        assert f"cargo install --locked --path {pr.directory}/_actions/{OWNER}/absent/{ref}" in log
