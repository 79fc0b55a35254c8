"""Runs the shell of docs/guide.md and the steps of the example workflows, with real Terraform and Terragrunt.

A folder stands in for the bucket, and an apply with other variables for drift.
"""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from conftest import require
from gitea import BOT, REPO, Json
from kube_server import start_cluster
from lab import Files, Lab, Result, write
from places import ROOT
from pull_request import BASH, PullRequest, Step, run
from remote import Remote

# It takes `s3 cp FROM TO`.
MOCK_AWS = """#!/bin/bash
to=${4/#s3:/$HOME/bucket}
mkdir -p "$(dirname "$to")" && cp "${3/#s3:/$HOME/bucket}" "$to"
"""

APP = """
variable "size" { default = "small" }
resource "terraform_data" "app" { input = var.size }
"""
ROLE = (
    'resource "terraform_data" "role" { input = "${terraform_data.user.id}-%s" }\nresource "terraform_data" "user" {}'
)

USERS = """
variable "known" { default = "core" }
variable "other" { default = "core" }
resource "terraform_data" "known" { input = var.known }
resource "terraform_data" "other" { input = var.other }
"""

LEARNED = ".tfsift.learned.toml"

# The server drops the timeout, as `session_affinity` is left at "None".
SERVICE = """
resource "kubernetes_service_v1" "web" {
  metadata { name = "web" }
  spec {
    port { port = 80 }
    %s
  }
}
"""
TIMEOUT = "session_affinity_config {\n client_ip { timeout_seconds = 60 }\n }"


def workflow(name: str) -> Json:
    return yaml.safe_load((ROOT / "examples" / name).read_text())


def shell(heading: str) -> list[str]:
    """The `sh` blocks of one recipe."""
    section = (ROOT / "docs/guide.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```sh\n(.*?)```", section, re.DOTALL)


def backend(state: Path) -> str:
    return f'terraform {{\n  backend "local" {{ path = {json.dumps(str(state))} }}\n}}\n'


def data(value: str, name: str = "a") -> str:
    return f'resource "terraform_data" "{name}" {{ input = "{value}" }}\n'


@dataclass
class Repository:
    """A Git repository in the lab's directory, with its state outside."""

    pr: PullRequest
    lab: Lab

    def git(self, *arguments: str) -> None:
        self.lab.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)

    def commit(self, files: Files) -> None:
        write(self.lab.work / "infra", files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")

    def terraform(self, *arguments: str) -> str:
        """Runs it outside the CI."""
        self.lab.run("terraform", "-chdir=infra", "init")
        output = self.lab.run("terraform", "-chdir=infra", *arguments)
        self.git("clean", "-dfx")
        return output

    def job(self, file: str, name: str, fails_at: str = "", status: int = 1, accept: bool = False) -> list[Step]:
        """Runs a job in a fresh clone, up to the step that must fail, which is known by part of its name or text."""
        whole, clone, steps = workflow(file), self.lab.root / "clone", []
        shutil.rmtree(clone, ignore_errors=True)
        self.git("clone", ".", str(clone))
        env = self.lab.env | whole.get("env", {}) | {"GITHUB_WORKSPACE": str(clone)}
        conditions = {"${{ !cancelled() }}": True, "inputs.accept": accept, "${{ !inputs.accept }}": not accept}
        for step in whole["jobs"][name]["steps"]:
            if "if" in step and not conditions[step["if"]]:
                continue
            expected = status if fails_at and fails_at in str(step) else 0
            if "run" in step:
                run([*BASH, "-c", step["run"]], clone / whole["defaults"]["run"]["working-directory"], env, expected)
            elif step["uses"].startswith("OWNER/tfsift@"):
                steps.append(self.pr.action(step["with"], env, expected))
            if expected:
                return steps
        assert not fails_at
        return steps

    def review(self, files: Files, fails_at: str = "", status: int = 1) -> None:
        self.git("switch", "--force-create", "change", "main")
        self.commit(files)
        self.job("github-gated-apply.yml", "review", fails_at, status)

    def merge(self, fails_at: str = "", status: int = 1) -> list[Step]:
        """A squash, so that no commit of the branch reaches main."""
        self.git("switch", "main")
        self.git("merge", "--squash", "change")
        self.git("commit", "--allow-empty", "--message=Merge")
        return self.job("github-gated-apply.yml", "apply", fails_at, status)

    def applied(self) -> str:
        return self.terraform("show", "-no-color")


@pytest.fixture
def repository(pr: PullRequest, lab: Lab) -> Repository:
    write(lab.bin, {"aws": MOCK_AWS})
    (lab.bin / "aws").chmod(0o755)
    repository = Repository(pr, lab)
    repository.git("init", "--initial-branch=main")
    repository.commit({"backend.tf": backend(lab.root / "state"), "main.tf": APP})
    repository.terraform("apply", "-auto-approve")
    return repository


def test_what_was_reviewed_is_applied(repository: Repository) -> None:
    repository.pr.number = repository.pr.gitea.pull_request()
    repository.review({"main.tf": APP.replace("small", "large")})
    [comment] = repository.pr.holds('"small" -> "large"')
    assert repository.pr.labels() == ["tfsift:infra:changes"]
    repository.merge()
    assert '"large"' in repository.applied()
    assert repository.pr.comments() == [comment]


def test_a_plan_that_has_grown_is_applied_only_after_another_review(repository: Repository) -> None:
    repository.review({"more.tf": data("more")})
    repository.terraform("apply", "-auto-approve", "-target=terraform_data.app", "-var=size=hotfix")
    [gate] = repository.merge("fail-if-more", 2)
    assert '"hotfix" -> "small"' in gate.summary
    assert '"more"' not in repository.applied()
    repository.review({})
    repository.merge()
    assert '"more"' in repository.applied()


def test_an_unknown_value_passes_where_the_files_are_pinned(repository: Repository) -> None:
    repository.review({"role.tf": ROLE % "reader"})
    repository.merge()
    assert "-reader" in repository.applied()


def test_an_edit_that_no_plan_shows_is_not_applied(repository: Repository) -> None:
    repository.review({"role.tf": ROLE % "reader"})
    repository.commit({"role.tf": ROLE % "admin"})
    repository.merge("Fetch the plan")
    assert "role" not in repository.applied()


def test_a_failed_review_keeps_no_plan(repository: Repository) -> None:
    broken = {"main.tf": APP + 'output "broken" { value = var.absent }'}
    repository.review(broken, "OWNER/tfsift")
    repository.pr.holds("Reference to undeclared input variable")
    repository.merge("Fetch the plan")


def test_the_drift_job_is_quiet_about_its_baseline_alone(repository: Repository) -> None:
    def drift(known: str, other: str = "core") -> None:
        repository.terraform("apply", "-auto-approve", f"-var=known={known}", f"-var=other={other}")

    def nightly(fails_at: str = "", status: int = 1, accept: bool = False) -> list[Step]:
        return repository.job("github-drift.yml", "drift", fails_at, status, accept)

    repository.commit({"main.tf": APP + USERS})
    drift("scanner")
    nightly("Fetch the baseline")
    [accepted] = nightly(accept=True)
    assert '"scanner" -> "core"' in accepted.summary
    [quiet] = nightly()
    assert quiet.outputs["has-changes"] == "true"

    drift("scanner", "intruder")
    [loud] = nightly("fail-if-more", 2)
    assert '"intruder" -> "core"' in loud.summary
    assert "scanner" not in loud.summary

    drift("stranger")
    [loud] = nightly("fail-if-more", 2)
    assert '"stranger" -> "core"' in loud.summary

    # Once cured, it has left the baseline.
    drift("core")
    nightly()
    drift("scanner")
    nightly("fail-if-more", 2)


def test_drift_in_a_shell(lab: Lab) -> None:
    accept, check = shell("Nightly drift")
    lab.apply("terraform", {"main.tf": APP + data("old")})
    lab.run("terraform", "apply", "-auto-approve", "-var=size=known")
    assert lab.attempt("sh", "-c", check).status == 1
    lab.run("sh", "-c", accept)
    lab.run("sh", "-c", check)
    write(lab.work, {"main.tf": APP + data("new")})
    assert lab.attempt("sh", "-c", check).status == 2


def test_a_monorepo_is_one_report_that_names_a_failed_stack(lab: Lab) -> None:
    [script] = shell("A monorepo without Terragrunt")
    write(lab.work, {"envs/app/main.tf": data("first"), "envs/net/main.tf": data("second")})
    result = lab.attempt("sh", "-ec", script)
    assert result.status == 0, result.stderr
    assert "Plan: 2 to add" in result.stdout

    write(lab.work, {"envs/net/main.tf": "output {"})
    result = lab.attempt("sh", "-ec", script)
    assert result.status == 1
    assert '"first"' in result.stdout
    assert '"second"' not in result.stdout
    assert "envs/net" in result.stdout


@pytest.fixture
def kubernetes(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """The providers' configuration for an empty cluster."""
    require("etcd", "kube-apiserver", "openssl")
    with start_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.providers(renders=False)


def test_the_apply_job_offers_what_it_learned(lab: Lab, kubernetes: str) -> None:
    _, script = shell("Apply and learn")
    origin = Remote(lab, lab.root / "origin")
    origin.clone("main", lab.work)
    lab.run("git", "config", "user.name", "Test")
    lab.run("git", "config", "user.email", "test@example.com")

    def job(main: str) -> str:
        write(lab.work, {"main.tf": kubernetes + main})
        lab.run("terraform", "init", "-input=false")
        lab.run("terraform", "plan", "-input=false", "-out=tfplan")
        return lab.run("sh", "-ec", script, merge=True)

    assert "apply and learn once more" in job(SERVICE % TIMEOUT)
    assert not origin.git("branch", "--list", "tfsift-learned")

    assert "Did not stick" in job(SERVICE % TIMEOUT)
    assert origin.git("diff", "--name-status", "main", "tfsift-learned") == f"A\t{LEARNED}"
    assert "did not stick" in lab.run("tfsift", "--plan")
    offered = origin.git("rev-parse", "tfsift-learned")

    # The plan is stale now, so its apply fails.
    stale = lab.attempt("sh", "-c", script)
    assert (stale.status, "Saved plan is stale" in stale.stdout) == (1, True)
    job(SERVICE % TIMEOUT)
    assert origin.git("rev-parse", "tfsift-learned") == offered

    assert f"Deleted {LEARNED}" in job(SERVICE % "")
    assert origin.git("diff", "--name-status", offered, "tfsift-learned") == f"D\t{LEARNED}"

    breaks_the_next_plan = 'provisioner "local-exec" { command = "echo oops >broken.tf" }'
    assert "nothing was learned" in job(f'resource "terraform_data" "a" {{\n{breaks_the_next_plan}\n}}\n')


@dataclass
class Units:
    lab: Lab

    def write(self, units: Files) -> None:
        for name, text in units.items():
            files = {"terragrunt.hcl": "", "backend.tf": backend(self.lab.root / "state" / name), "main.tf": text}
            write(self.lab.work / name, files)

    def run(self, script: str) -> Result:
        """In a plain shell, which goes on after a command has failed."""
        env = {"TG_TF_PATH": "terraform", "REVIEWED": str(self.lab.root / "reviewed")}
        return self.lab.attempt("sh", "-c", script, env=env, merge=True)

    def states(self) -> str:
        return "".join((self.lab.root / "state" / name).read_text() for name in ("app", "net/edge"))


@pytest.fixture
def units(lab: Lab) -> Units:
    units = Units(lab)
    units.write({"app": data("old"), "net/edge": data("old")})
    assert units.run("terragrunt run --all --non-interactive -- apply").status == 0
    return units


def test_terragrunt_applies_what_was_reviewed_and_nothing_else(units: Units) -> None:
    review, apply, _ = shell("Terragrunt")
    reviewed, before = {"app": data("new"), "net/edge": data("old") + data("added", "b")}, units.states()
    units.write(reviewed)
    assert units.run(apply).status == 1
    assert units.run(review).status == 0
    for changed, status in (({"net/edge": data("other")}, 2), ({"net/edge": "output {"}, 1), ({"db": data("x")}, 2)):
        units.write(reviewed | changed)
        assert units.run(apply).status == status
        assert units.states() == before
    shutil.rmtree(units.lab.work / "db")
    result = units.run(apply)
    assert result.status == 0, result.stdout
    assert '"new"' in units.states()
    assert '"added"' in units.states()


@pytest.mark.parametrize(("text", "status"), [(data("old", "renamed"), 3), ("output {", 1)], ids=["denied", "failed"])
def test_terragrunt_keeps_no_plans_of_a_refused_review(units: Units, text: str, status: int) -> None:
    units.write({"net/edge": text})
    assert units.run(shell("Terragrunt")[0]).status == status
    assert not (units.lab.root / "reviewed").exists()


def test_terragrunt_plans_one_unit(units: Units) -> None:
    units.write({"app": data("new")})
    result = units.run("cd app && " + shell("Terragrunt")[2])
    assert result.status == 0, result.stdout
    assert '"old" -> "new"' in result.stdout
    assert '"old" -> "new"' in units.run('cd app && terragrunt show -no-color "$PWD/tfplan"').stdout


def test_the_gitlab_job_posts_a_plan_and_a_failed_init(pr: PullRequest, lab: Lab) -> None:
    # Its script is run as it stands, but with a tfsift that is told to post on Gitea.
    where = f"--forge gitea --api-url {pr.gitea.url}/api/v1 --repo {REPO} --pr {pr.number}"
    wrapper = f'#!/bin/bash\nexec tfsift "$1" {where} "${{@:2}}"\n'
    write(lab.work, {"infra/main.tf": data("first"), ".tools/bin/tfsift": wrapper})
    (lab.work / ".tools/bin/tfsift").chmod(0o755)
    script = ["sh", "-ec", "\n".join(workflow("gitlab-ci.yml")["plan"]["script"])]
    env = lab.env | {"CI_PROJECT_DIR": str(lab.work), "TFSIFT_TOKEN": pr.gitea.tokens[BOT]}
    run(script, lab.work, env, 0)
    pr.holds('"first"')
    write(lab.work, {"infra/main.tf": 'module "app" { source = "./absent" }'})
    run(script, lab.work, env, 1)
    pr.holds("do not approve")
