"""Fixtures for the tests that run a built tfsift. A missing tool fails a test; only missing shared material skips."""

import os
import shutil
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("lab", "pull_request", "terraform_text")

from command import Tfsift  # noqa: E402
from gitea import REPO, start_gitea  # noqa: E402
from kube_server import start_cluster  # noqa: E402
from lab import open_lab  # noqa: E402
from moto_server import start_moto  # noqa: E402
from places import ROOT, SHARED  # noqa: E402
from pull_request import PullRequest  # noqa: E402
from vault_server import start_vault  # noqa: E402


def pytest_addoption(parser):
    default = os.environ.get("TFSIFT") or ROOT / "target/release/tfsift"
    parser.addoption("--tfsift", type=Path, default=default, help="the binary; else $TFSIFT, else the release build")


def pytest_configure():
    # These then unwind as Ctrl-C does, which stops Gitea.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)


def require(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.fail(f"cannot run {', '.join(missing)}", pytrace=False)


@pytest.fixture(scope="session")
def binary(pytestconfig, tmp_path_factory):
    """A copy named tfsift, alone in its directory, as the Action finds it on PATH."""
    given = str(pytestconfig.getoption("tfsift").resolve())
    require(given)
    return Path(shutil.copy(given, tmp_path_factory.mktemp("bin") / "tfsift"))


@pytest.fixture(scope="session")
def tfsift(binary):
    return Tfsift(binary)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs ../shared, which is not part of this repository")
    return SHARED


@pytest.fixture(scope="session")
def plugins():
    """The providers, laid out as for `terraform init -plugin-dir`."""
    require("terraform", "tofu", "terragrunt", "bash", "awk")
    directory = os.environ.get("TF_PLUGINS", "")
    if not os.path.isdir(directory):
        pytest.fail("TF_PLUGINS must name a directory with the providers in .ci/run", pytrace=False)
    return Path(directory).resolve()


@pytest.fixture
def lab(tmp_path, binary, plugins):
    return open_lab(tmp_path, binary, plugins)


@pytest.fixture
def aws_provider(tmp_path):
    """The aws provider's configuration for an empty mock of AWS."""
    require("moto_server")
    with start_moto(tmp_path) as configuration:
        yield configuration


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    require("vault")
    with start_vault(tmp_path_factory.mktemp("vault")) as started:
        yield started


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    require("etcd", "kube-apiserver", "openssl")
    with start_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    require("gitea")
    with start_gitea(tmp_path_factory.mktemp("gitea") / "home") as server:
        yield server


@pytest.fixture(scope="session")
def pr_number(gitea):
    """One pull request serves all tests, as opening one is slow."""
    return gitea.pull_request()


@pytest.fixture
def pr(gitea, binary, tmp_path, pr_number):
    pr = PullRequest(gitea, binary, tmp_path, pr_number)
    for comment in pr.comments():
        gitea.api("DELETE", f"/repos/{REPO}/issues/comments/{comment['id']}")
    return pr
