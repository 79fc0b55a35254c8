"""The whole of action.yml under act, a runner of GitHub's workflows, against a real Gitea and real Terraform.

act runs the steps on this machine, in a clone of depth 1 of a private repository. The clone keeps no credentials, and
is of the merge that GitHub would make.
"""

import base64
import json
import secrets
import shutil
from dataclasses import dataclass

import pytest

from gitea import OWNER, Gitea, Json, wait_for
from lab import Files, Lab, Result, write
from places import ROOT
from remote import Remote

WORKFLOW = """\
on: pull_request
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - name: Check out
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init --quiet .
          git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          git -c http.extraheader="Authorization: token $TOKEN" fetch --quiet --depth=1 origin merge
          git checkout --quiet FETCH_HEAD
      - run: terraform -chdir=infra init -input=false
      - uses: platform/tfsift@main
        id: tfsift
        if: ${{ !cancelled() }}
        with:
          working-directory: infra
          run-plan: true
          deny: data-loss
          labels: true
      - name: The Action has fetched to the merge base
        run: git merge-base HEAD refs/tfsift/base/main
      - if: ${{ !cancelled() }}
        run: echo "has-changes is [${{ steps.tfsift.outputs.has-changes }}]"
"""

RULES = "infra/.tfsift.toml"
GUARD = '[[rule]]\nresource = "terraform_data"\naddress = "terraform_data.db"\nholds_data = true\n'
IGNORE = '[[rule]]\nresource = "terraform_data"\npath = "**"\nignore = true\n'
APP = 'resource "terraform_data" "app" { input = "%s" }\n'
WAITS = "take effect after the merge"


@dataclass
class Project:
    """A private repository whose `main` is applied, with a pull request from the branch `change`."""

    lab: Lab
    gitea: Gitea
    local: Remote
    name: str

    def push(self, *refspecs: str) -> None:
        header = f"http.extraheader=Authorization: token {self.gitea.tokens[OWNER]}"
        self.local.git("-c", header, "push", "--force", f"{self.gitea.url}/{self.name}", *refspecs)

    def run(self, files: Files, deleted: tuple[str, ...] = ()) -> Result:
        """Pushes a commit to the branch, and runs the workflow on it."""
        head = self.local.commit("change", files, deleted=deleted)
        self.local.git("switch", "--force-create", "merge", "main")
        self.local.git("merge", "--no-ff", "--no-edit", "change")
        self.push("change", "merge")
        wait_for("the push", lambda: self.api("/pulls/1")["head"]["sha"] == head)

        event = {"pull_request": self.api("/pulls/1"), "repository": self.api(""), "number": 1}
        write(self.lab.root, {"event.json": json.dumps(event), "plan.yml": WORKFLOW})
        variables = {
            "GITEA_ACTIONS": "true",
            "GITHUB_SERVER_URL": self.gitea.url,
            "GITHUB_API_URL": f"{self.gitea.url}/api/v1",
            "GITHUB_GRAPHQL_URL": f"{self.gitea.url}/none",
            "GITHUB_REPOSITORY": self.name,
        }
        flags = {
            "workflows": self.lab.root / "plan.yml",
            "eventpath": self.lab.root / "event.json",
            "platform": "ubuntu-latest=-self-hosted",
            "local-repository": f"platform/tfsift@main={self.lab.root / 'action'}",
            "github-instance": self.gitea.url.removeprefix("http://"),
            "container-daemon-socket": "-",
            "artifact-server-addr": "127.0.0.1",
            "cache-server-addr": "127.0.0.1",
            "secret": f"GITHUB_TOKEN={self.gitea.tokens[OWNER]}",
        }
        command = ["act", "pull_request", "--no-cache-server", "--action-offline-mode"]
        command += [f"--{flag}={value}" for flag, value in flags.items()]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        result = self.lab.attempt(*command, env={"ACT_DISABLE_VERSION_CHECK": "1"}, merge=True)
        login = base64.b64encode(f"x-access-token:{self.gitea.tokens[OWNER]}".encode()).decode()
        assert login not in result.stdout
        return result

    def api(self, path: str) -> Json:
        return self.gitea.api("GET", f"/repos/{self.name}{path}")

    def comment(self) -> str:
        [only] = self.api("/issues/1/comments")
        return str(only["body"])

    def labels(self) -> list[str]:
        return [label["name"] for label in self.api("/issues/1/labels")]


@pytest.fixture
def project(lab: Lab, gitea: Gitea) -> Project:
    if not shutil.which("act"):
        pytest.fail("cannot run act", pytrace=False)
    # act copies the whole of an action, which in a checkout would take `target` along.
    shutil.copytree(ROOT / "action", lab.root / "action/action")
    shutil.copy(ROOT / "action.yml", lab.root / "action")

    backend = f'terraform {{\n  backend "local" {{ path = {json.dumps(str(lab.root / "state"))} }}\n}}\n'
    files = {"backend.tf": backend, "app.tf": APP % "10.0.0.0/8", "db.tf": 'resource "terraform_data" "db" {}\n'}
    lab.apply("terraform", files)
    local = Remote(lab, lab.root / "local")
    local.commit("main", {f"infra/{name}": text for name, text in files.items()} | {RULES: GUARD})
    local.commit("change", {"README": ""})

    name = gitea.api("POST", "/user/repos", {"name": f"act-{secrets.token_hex(4)}", "private": True})["full_name"]
    project = Project(lab, gitea, local, name)
    project.push("main", "change")
    pull = {"title": "Change", "head": "change", "base": "main"}
    wait_for("the branches", lambda: gitea.api("POST", f"/repos/{name}/pulls", pull))
    return project


def test_a_branch_cannot_hide_its_change_or_remove_a_guard(project: Project) -> None:
    result = project.run({RULES: GUARD + IGNORE, "infra/app.tf": APP % "0.0.0.0/0"})
    assert result.status == 0, result.stdout
    assert "has-changes is [true]" in result.stdout
    assert '"10.0.0.0/8" -> "0.0.0.0/0"' in project.comment()
    assert WAITS in project.comment()
    assert project.labels() == ["tfsift:infra:changes"]

    result = project.run({}, deleted=(RULES, "infra/db.tf"))
    assert result.status == 1, result.stdout
    assert "is destroyed, and holds data" in project.comment()
    assert project.labels() == ["tfsift:infra:destroy"]


@pytest.mark.parametrize(
    ("files", "deleted", "cause"),
    [({"infra/app.tf": "output {"}, (), "app.tf line 1"), ({}, ("infra",), "the directory infra does not exist")],
    ids=["a failed plan", "a deleted directory"],
)
def test_no_clean_report_outlives_a_failure(project: Project, files: Files, deleted: tuple[str], cause: str) -> None:
    result = project.run({})
    assert result.status == 0, result.stdout
    assert project.labels() == ["tfsift:infra:no-changes"]
    assert "base's rules" not in project.comment()

    result = project.run(files, deleted)
    assert result.status == 1, result.stdout
    assert "has-changes is []" in result.stdout
    assert "do not approve" in project.comment()
    assert cause in project.comment()
    assert project.labels() == ["tfsift:infra:failed"]
