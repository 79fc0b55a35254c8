"""The rules of a pull request's base, read from real clones."""

import json
from collections.abc import Mapping

import pytest

from lab import Lab, Result, write
from plans import edit, plan, resource
from remote import Remote

RULES = ".tfsift.toml"
IGNORE = '[[rule]]\nresource = "terraform_data"\npath = "input"\nignore = true\n'
GUARD = '[[rule]]\nresource = "terraform_data"\nholds_data = true\n'
WAITS = "take effect after the merge"
UNREAD = "the base's rules could not be read"
DESTROY = plan(resource("gone", "old", None))
WHOLE = "--no-single-branch"


@pytest.fixture
def remote(lab: Lab) -> Remote:
    return Remote(lab, lab.root / "platform/infra")


def sift(lab: Lab, text: str, *flags: str, env: Mapping[str, str] | None = None, within: str = ".") -> Result:
    """Status 0 if the plan is noise, 2 if it is a change and 3 if it loses data."""
    write(lab.root, {"plan.json": text})
    command = ["tfsift", "--detailed-exitcode", "--deny=data-loss", *flags, str(lab.root / "plan.json")]
    return lab.attempt("sh", "-c", 'cd "$0" && exec "$@"', within, *command, env=env)


def in_actions(lab: Lab, event: object) -> dict[str, str]:
    write(lab.root, {"event.json": json.dumps(event)})
    return {"GITHUB_EVENT_PATH": str(lab.root / "event.json"), "GITHUB_REPOSITORY": "platform/infra"}


def test_each_ci_finds_the_base(lab: Lab, remote: Remote) -> None:
    base = remote.commit("main", {RULES: GUARD})
    remote.commit("change", {RULES: IGNORE})
    remote.clone("change", lab.work, WHOLE)
    repository = {"repository": {"default_branch": "main"}}
    events = [
        {"pull_request": {"base": {"sha": base}}},
        {"pull_request": {"base": {"ref": "main", "sha": "f" * 40}}},
        {"merge_group": {"base_ref": "refs/heads/main"}},
        {"issue": {"pull_request": {}}} | repository,
        {"workflow_run": {"event": "pull_request"}} | repository,
    ]
    others = [
        {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base},
        {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"},
        {"SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main"},
        {"PULL_NUM": "7", "BASE_BRANCH_NAME": "main"},
    ]

    def check(env: Mapping[str, str]) -> None:
        result = sift(lab, edit("new"), "--trust=likely", env=env)
        assert (result.status, result.stdout.count(WAITS)) == (2, 1), env
        assert "and holds data" in sift(lab, DESTROY, env=env).stdout

    for event in events:
        check(in_actions(lab, event))
    for env in others:
        check(env)
    assert sift(lab, edit("new"), env=in_actions(lab, {"ref": "refs/heads/change"} | repository)).status == 0
    assert sift(lab, edit("new"), "--base=origin/main", f"--config={RULES}").status == 0


def test_a_merge_of_depth_2_holds_its_base(lab: Lab, remote: Remote) -> None:
    remote.commit("main", {RULES: IGNORE})
    remote.commit("change", {"main.tf": ""})
    remote.git("switch", "--create", "merge", "main")
    remote.git("merge", "--no-ff", "--no-edit", "change")
    remote.clone("merge", lab.work, "--depth=2")
    merge, ref = remote.git("rev-parse", "HEAD"), "refs/pull/7/merge"
    azure = {"SYSTEM_PULLREQUEST_TARGETBRANCH": "main", "BUILD_SOURCEBRANCH": ref, "BUILD_SOURCEVERSION": merge}
    for env in (azure, {"GITHUB_BASE_REF": "main", "GITHUB_REF": ref, "GITHUB_SHA": merge}):
        assert sift(lab, edit("new"), env=env).status == 0


@pytest.mark.parametrize(
    "change",
    [
        {"files": {}, "deleted": (RULES,)},
        {"files": {f"app/{RULES}": IGNORE}},
        {"files": {"other.toml": IGNORE}, "deleted": (RULES,), "links": {RULES: "other.toml"}},
        {"files": {}, "deleted": (RULES,), "links": {RULES: "absent"}},
    ],
    ids=["deleted", "a nearer one", "a link", "a link to nothing"],
)
def test_no_branch_puts_the_bases_file_out_of_force(lab: Lab, remote: Remote, change: dict) -> None:
    remote.commit("main", {RULES: GUARD, "app/main.tf": ""})
    remote.commit("change", **change)
    remote.clone("change", lab.work, WHOLE)
    result = sift(lab, edit("new"), "--base=origin/main", within="app")
    assert (result.status, result.stdout.count(WAITS)) == (2, 1)
    assert "and holds data" in sift(lab, DESTROY, "--base=origin/main", within="app").stdout


@pytest.mark.parametrize("target", ["../secret", ".git/secret", "."], ids=["out", "into .git", "to a directory"])
def test_a_link_out_of_the_checkout_is_not_followed(lab: Lab, remote: Remote, target: str) -> None:
    remote.commit("change", {}, links={RULES: target})
    remote.clone("change", lab.work, WHOLE)
    write(lab.work, {"../secret": "SECRET-7hQ2 = 1", ".git/secret": "SECRET-7hQ2 = 1"})
    result = sift(lab, edit("new"), "--base=origin/main")
    assert (result.status, result.stdout) == (1, "")
    assert "no file within the repository" in result.stderr


def test_a_link_of_the_base_is_followed_within_the_base(lab: Lab, remote: Remote) -> None:
    remote.commit("main", {"shared.toml": GUARD}, links={RULES: "shared.toml"})
    remote.commit("change", {"shared.toml": IGNORE})
    remote.clone("change", lab.work, WHOLE)
    assert sift(lab, edit("new"), "--base=origin/main").status == 2
    assert "and holds data" in sift(lab, DESTROY, "--base=origin/main").stdout


def test_a_broken_file_fails_the_branch_that_breaks_it_and_not_the_one_that_mends_it(lab: Lab, remote: Remote) -> None:
    remote.commit("broken", {RULES: "not TOML"})
    remote.commit("main", {RULES: IGNORE})
    remote.clone("broken", lab.work, WHOLE)
    result = sift(lab, edit("new"), "--base=origin/main")
    assert (result.status, result.stdout) == (1, "")
    lab.run("git", "switch", "main")
    result = sift(lab, edit("new"), "--base=origin/broken")
    assert result.status == 2
    assert f"mend {RULES}: line 1" in result.stdout


def test_a_branch_that_is_behind_has_the_newest_rules_and_no_edits(lab: Lab, remote: Remote) -> None:
    older = remote.commit("main", {RULES: IGNORE})
    remote.commit("change", {"main.tf": ""})
    remote.commit("main", {RULES: GUARD})
    remote.clone("change", lab.work, WHOLE)
    result = sift(lab, edit("new"), env=in_actions(lab, {"pull_request": {"base": {"ref": "main", "sha": older}}}))
    assert result.status == 2
    assert WAITS not in result.stdout


def test_the_main_of_a_fork_is_not_the_base(lab: Lab, remote: Remote) -> None:
    base = remote.commit("main", {"main.tf": ""})
    fork = remote.fork(lab.root / "stranger/infra")
    fork.commit("main", {RULES: IGNORE})
    fork.clone("main", lab.work, WHOLE)
    sides = {
        "base": {"ref": "main", "sha": base, "repo": {"full_name": "platform/infra"}},
        "head": {"repo": {"full_name": "stranger/infra"}},
    }
    assert sift(lab, edit("new"), env=in_actions(lab, {"pull_request": sides})).status == 2


@pytest.mark.parametrize("base", ["origin/main", "main", "its id", ""], ids=lambda base: base or "found")
def test_the_line_says_how_to_fetch_the_base_into_a_clone_of_depth_1(lab: Lab, remote: Remote, base: str) -> None:
    commit = remote.commit("main", {RULES: IGNORE})
    remote.commit("change", {"main.tf": ""})
    remote.clone("change", lab.work)
    flags = [f"--base={base.replace('its id', commit)}"] if base else []
    env = {"GITHUB_BASE_REF": "main"}
    result = sift(lab, edit("new"), *flags, env=env)
    assert (result.status, result.stdout.count(UNREAD)) == (2, 1)
    assert sift(lab, DESTROY, *flags, env=env).status == 3

    lab.run(*result.stdout.split("`")[1].split())
    assert sift(lab, edit("new"), *flags, env=env).status == 0
    assert sift(lab, DESTROY, *flags, env=env).status == 2


def test_a_partial_clone_fetches_nothing_and_is_not_taken_to_have_no_rules(lab: Lab, remote: Remote) -> None:
    remote.git("config", "uploadpack.allowFilter", "true")
    remote.commit("main", {RULES: GUARD})
    remote.commit("change", {}, deleted=(RULES,))
    remote.clone("change", lab.work, "--filter=blob:none")
    result = sift(lab, DESTROY, "--base=origin/main")
    assert result.status == 3
    assert UNREAD in result.stdout


def test_files_that_pass_for_a_repository_are_not_read_as_one(lab: Lab, remote: Remote) -> None:
    decoy = Remote(lab, lab.root / "decoy")
    decoy.commit("main", {RULES: IGNORE, f"app/{RULES}": IGNORE})
    decoy.git("branch", "origin/main")
    remote.clone("main", lab.work)
    lab.run("git", "clone", "--bare", str(decoy.path), "app")
    assert sift(lab, edit("new"), "--base=origin/main", within="app").status == 2


def test_rules_check_reads_the_branchs_own_file(lab: Lab, remote: Remote) -> None:
    remote.commit("change", {RULES: IGNORE.replace("terraform_data", "aws_misspelt")})
    remote.clone("change", lab.work, WHOLE)
    assert f"{RULES}" in lab.run("tfsift", "rules", "--check", env={"GITHUB_BASE_REF": "main"})
