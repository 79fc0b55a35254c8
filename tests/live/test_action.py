"""The Action's last step, wired as in action.yml, against a real Gitea and real Terraform."""

import base64
import json
import os
import shutil
import signal
import subprocess

import pytest

from gitea import BOT, OTHER, OWNER, REPO, TIMEOUT, Env, Json, wait_for
from lab import Lab, write
from plans import edit, oversized, plan, resource
from pull_request import PullRequest, Step

WORKFLOW = """\
on: pull_request
jobs:
  plan:
    runs-on: test
    steps:
      - run: "true"
"""

RULES = """\
[[rule]]
resource = "acme_list"
path = "items"
order = "ignore"
"""


CONFIG = """
variable "text" { default = "old" }
variable "count_of" { default = 2 }
variable "secret" {
  default   = "correct-horse-battery"
  sensitive = true
}
resource "terraform_data" "app" { input = var.text }
resource "terraform_data" "login" { input = var.secret }
resource "terraform_data" "worker" { count = var.count_of }
"""


def action(
    pr: PullRequest, text: str, /, status: int = 0, event: Json = None, env: Env | None = None, **inputs
) -> Step:
    """Runs the Action on this plan."""
    (pr.directory / "plan.json").write_text(text)
    return pr.action({"plan": "plan.json"} | hyphenated(inputs), env or {}, status, event)


def planned(pr: PullRequest, lab: Lab, *flags: str, status: int = 0, **inputs) -> Step:
    """Has the Action run the plan."""
    own = {"working-directory": "work", "run-plan": True, "plan-flags": "\n".join(flags)}
    return pr.action(own | hyphenated(inputs), lab.env, status)


def hyphenated(inputs: Json) -> Json:
    return {name.replace("_", "-"): value for name, value in inputs.items()}


def test_action_posts_summarises_and_counts(pr: PullRequest) -> None:
    (pr.directory / "my rules.toml").write_text(RULES)
    reordered = [resource(f"noise_{number}", ["a", "b"], ["b", "a"], "acme_list", "items") for number in range(3)]
    text = plan(resource("app", "old", "first"), resource("gone", "old", None), *reordered)
    step = action(pr, text, config="my rules.toml")
    pr.holds("first")
    assert '"old" -> "first"' in step.summary
    outputs = {name: json.loads(value) for name, value in step.outputs.items()}
    counts = {"import": 0, "add": 0, "change": 4, "destroy": 1, "forget": 0, "invoke": 0}
    totals = {"has-changes": True, "does-more": True, "denied": 0, "real": 2, "likely": 0, "noise": 3}
    assert outputs == totals | {"counts": counts, "real-counts": counts | {"change": 1}}


def test_action_takes_inputs_literally(pr: PullRequest) -> None:
    name = "-$(touch expanded) *.json"
    (pr.directory / name).write_text(edit("second"))
    action(pr, edit("first"), plan=f"plan.json\n{name}\n", id=name)
    [comment] = pr.holds("first")
    assert "second" in comment["body"]
    assert f"· `{name}`" in comment["body"]
    assert not (pr.directory / "expanded").exists(), "expected no shell expansion"


def test_action_obeys_its_switches(pr: PullRequest) -> None:
    step = action(pr, plan(), skip_empty="true")
    assert step.outputs["has-changes"] == "false"
    action(pr, edit("first"), comment="false")
    action(pr, edit("first"), comment="no", status=1)
    pr.holds()
    (pr.directory / ".tfsift.toml").write_text("not TOML")
    action(pr, edit("first"), no_config="true")
    pr.holds("first")


def test_action_keeps_the_summary_under_a_mebibyte(pr: PullRequest) -> None:
    summary = action(pr, oversized(), comment="false").summary
    size = len(summary.encode())
    assert 65_536 < size < 1 << 20
    assert "Cut to fit" in summary


def test_action_tolerates_a_read_only_token_only_from_a_fork_or_dependabot(pr: PullRequest) -> None:
    token = pr.gitea.token(BOT, "read:issue")
    for restricted in ({"HEAD_REPOSITORY": f"{OTHER}/infra"}, {"GITHUB_ACTOR": "dependabot[bot]"}):
        for given in (token, ""):
            step = action(pr, edit("first"), env=restricted, token=given)
            assert "first" in step.summary
            assert step.outputs["real"] == "1"
            assert "::warning::" in step.log
            assert "first" in step.log
            action(pr, "", status=1, env=restricted, token=given)
    step = action(pr, edit("first"), status=1, token=token)
    assert "first" in step.summary
    assert "`write:issue`" in step.log
    pr.holds()


def test_action_outside_a_pull_request_posts_only_if_told_where(pr: PullRequest) -> None:
    push = {"ref": "refs/heads/main"}
    step = action(pr, edit("first"), event=push)
    assert "first" in step.summary
    assert step.outputs["real"] == "1"
    pr.holds()
    action(pr, edit("first"), event=push, pr=str(pr.number))
    pr.holds("first")


def test_action_fails_after_replacing_the_comment(pr: PullRequest) -> None:
    for text in (plan(errored=True), "Error: no plan"):
        action(pr, edit("first"))
        step = action(pr, text, status=1)
        pr.holds("do not approve")
        assert "do not approve" in step.summary
        assert not step.outputs, step


def test_action_in_a_real_job_posts_with_its_token_and_links_its_run(pr: PullRequest) -> None:
    # A run in another repository makes this one's id differ from its number.
    pr.gitea.api("POST", "/user/repos", {"name": "elsewhere", "auto_init": True})
    on_push = base64.b64encode(WORKFLOW.replace("pull_request", "push").encode()).decode()
    pr.gitea.api("POST", f"/repos/{OWNER}/elsewhere/contents/.gitea/workflows/plan.yml", {"content": on_push})
    wait_for("a run", lambda: pr.gitea.api("GET", f"/repos/{OWNER}/elsewhere/actions/runs")["total_count"])

    pr.number = pr.gitea.pull_request(".gitea/workflows/plan.yml", WORKFLOW)
    job = pr.gitea.take_job()
    # The runner drops the slash that ends the server's URL.
    names = ("api_url", "server_url", "repository", "ref", "sha", "run_id", "run_number")
    variables = {f"GITHUB_{name.upper()}": job[name].rstrip("/") for name in names}
    for value in ("first", "second"):
        action(pr, edit(value), event=job["event"], env=variables, token=job["token"])
    [comment] = pr.holds("second")
    # The job's token was recognised, so no second comment was posted to learn its user.
    assert pr.say(OTHER, "next")["id"] == comment["id"] + 1
    assert job["event"]["pull_request"]["head"]["sha"] in comment["body"]
    link = pr.gitea.api("GET", f"/repos/{REPO}/actions/runs/{job['run_id']}")["html_url"]
    assert any(f"]({link}{end}" in comment["body"] for end in ")?"), comment["body"]

    # A user's token may not ask who it is either, and must not take the job's comment for its own.
    pr.comment(edit("third"), token=pr.gitea.token(BOT, "write:issue"))
    pr.holds("second", "next", "third")


@pytest.mark.parametrize("tool", ["terraform", "tofu"])
def test_action_runs_the_plan_with_its_flags(pr: PullRequest, lab: Lab, tool: str) -> None:
    lab.apply(tool, {"main.tf": CONFIG})
    assert planned(pr, lab, terraform=tool).outputs["has-changes"] == "false"
    before = sorted(lab.work.iterdir())
    step = planned(pr, lab, "-var=text=two words $(touch expanded) *", "", "  -var", "count_of=3\n", terraform=tool)
    pr.holds('"old" -> "two words $(touch expanded) *"')
    assert json.loads(step.outputs["counts"])["add"] == 1
    assert sorted(lab.work.iterdir()) == before

    planned(pr, lab, "-chdir=work", "-var=text=kept", "-out=tfplan", terraform=tool, working_directory=".")
    assert '"old" -> "kept"' in lab.run(tool, "show", "-no-color", "tfplan")


def test_action_replaces_the_comment_with_the_cause_of_a_failed_plan(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    planned(pr, lab, "-var=text=first")
    write(lab.work, {"broken.tf": "output {"})
    step = planned(pr, lab, status=1)
    [comment] = pr.holds("do not approve")
    assert "broken.tf line 1" in comment["body"]
    assert not step.outputs, step


def test_action_keeps_its_token_from_the_plan(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    write(lab.bin, {"wrapper": f'#!/bin/sh\nenv >>"{lab.root}/seen"\nexec terraform "$@"\n'})
    (lab.bin / "wrapper").chmod(0o755)
    planned(pr, lab, terraform="wrapper")
    assert pr.gitea.tokens[BOT] not in (lab.root / "seen").read_text()


def test_action_passes_a_cancellation_on_to_terraform(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    # Reading a pipe holds the plan up, with its lock taken.
    os.mkfifo(lab.work / "pipe")
    write(lab.work, {"slow.tf": 'output "slow" { value = file(terraform_data.app.input == "old" ? "pipe" : "") }'})
    lock = lab.work / ".terraform.tfstate.lock.info"
    command, directory, env = pr.prepare_action({"working-directory": "work", "run-plan": True}, lab.env)
    with subprocess.Popen(command, cwd=directory, env=env, stderr=subprocess.PIPE, text=True) as step:
        pipe = wait_for("the plan", lambda: os.open(lab.work / "pipe", os.O_WRONLY | os.O_NONBLOCK))
        assert lock.exists()
        # A runner signals this process alone.
        step.send_signal(signal.SIGINT)
        (lab.work / "pipe").unlink()
        os.close(pipe)
        log = step.communicate(timeout=TIMEOUT)[1]
    assert "the plan was interrupted" in log
    assert step.returncode == 1
    assert not lock.exists()


def test_action_takes_a_plan_or_runs_one(pr: PullRequest) -> None:
    assert "not both" in action(pr, edit("first"), status=1, run_plan=True).log
    assert "needs run-plan" in action(pr, edit("first"), status=1, plan_flags="-destroy").log
    pr.holds()
    action(pr, edit("first"), id="app")
    step = action(pr, edit("first"), status=1, id="app", plan=" \n")
    assert "::error::tfsift: there is no plan" in step.log
    assert not step.outputs, step
    pr.holds("do not approve")


def test_action_holds_a_plan_against_an_earlier_one(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    approved = ["-var=text=first", "-var=secret=the-approved-secret"]
    planned(pr, lab, *approved, "-out=approved plan")
    gate = {"since": "approved plan\n", "fail_if_more": True, "comment": False}
    for same_or_less in (approved, approved[:1]):
        outputs = planned(pr, lab, *same_or_less, **gate).outputs
        assert (outputs["has-changes"], outputs["does-more"]) == ("true", "false")
    for more, name in (("-var=count_of=1", "worker[1]"), ("-var=secret=some-other-secret", "login")):
        step = planned(pr, lab, *approved, more, status=2, **gate)
        assert step.outputs["does-more"] == "true"
        assert f"`terraform_data.{name}`" in step.summary
        assert "-secret" not in step.summary + step.log
    assert planned(pr, lab, "-var=count_of=1", since="approved plan").outputs["does-more"] == "true"


def test_action_denies_and_allows(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    for deny in ("destroy", "data-loss, destroy", "data-loss\ndestroy\n"):
        step = planned(pr, lab, "-var=count_of=0", status=3, deny=deny, allow="terraform_data.worker[0]")
        assert step.outputs["denied"] == "1"
        pr.holds("Denied")
    for allow in ("terraform_data.worker[0]\nterraform_data.worker[1]", "*.worker*"):
        assert planned(pr, lab, "-var=count_of=0", deny="destroy", allow=allow).outputs["denied"] == "0"


def test_action_denies_where_it_cannot_post(pr: PullRequest) -> None:
    text = plan(resource("gone", "old", None))
    action(pr, text, status=3, deny="destroy", comment=False)
    action(pr, text, status=3, deny="destroy", event={"ref": "refs/heads/main"})
    action(pr, text, status=3, deny="destroy", token="", env={"HEAD_REPOSITORY": f"{OTHER}/infra"})
    pr.holds()


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"since": "", "fail_if_more": True}, "the input since is empty"),
        ({"since": " \n", "fail_if_more": True}, "the input since is empty"),
        ({"since": "absent.json", "fail_if_more": True}, "--since absent.json"),
        ({"since": "absent.json"}, "--since absent.json"),
        ({"since": "empty.json", "fail_if_more": True}, "--since empty.json"),
        ({"since": "empty", "fail_if_more": True}, "holds no plan"),
        ({"since": "absent.json\nplan.json", "fail_if_more": True}, "takes one plan"),
        ({"since": "plan.json", "fail_if_more": ""}, "must be true or false"),
        ({"since": "plan.json", "fail_if_more": "yes"}, "must be true or false"),
        ({"deny": "delete"}, "'delete'"),
        ({"deny": " , ", "allow": "module.app"}, "the input deny is empty"),
        ({"plan": "", "run_plan": True, "terraform": "absent"}, "cannot run absent"),
        ({"labels": True, "comment": False}, "needs comment: true"),
    ],
)
def test_action_fails_on_bad_input_and_sets_no_outputs(pr: PullRequest, inputs: Json, message: str) -> None:
    (pr.directory / "empty").mkdir()
    (pr.directory / "empty.json").touch()
    step = action(pr, plan(), status=1, **inputs)
    assert message in step.log
    assert not step.outputs, step


def test_action_labels(pr: PullRequest) -> None:
    pr.number = pr.gitea.pull_request()
    action(pr, edit("first"), label_prefix="unused/")
    assert not pr.labels()
    action(pr, edit("first"), labels=True)
    action(pr, plan(), labels=True, label_prefix="plan: ")
    assert pr.labels() == ["plan: no-changes", "tfsift:changes"]


def test_action_says_of_a_missing_directory_what_it_says_of_a_failed_plan(pr: PullRequest, lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": CONFIG})
    planned(pr, lab, "-destroy", "-out=tfplan")
    shutil.rmtree(lab.work)
    step = planned(pr, lab, "-destroy", "-out=tfplan", status=1)
    pr.holds("the directory work does not exist")
    assert not step.outputs, step
    assert not lab.work.exists()


def test_action_gives_a_base_that_the_event_does_not_name(pr: PullRequest) -> None:
    (pr.directory / ".tfsift.toml").write_text(RULES)
    reordered = plan(resource("noise", ["a", "b"], ["b", "a"], "acme_list", "items"))
    push = {"ref": "refs/heads/change"}
    assert action(pr, reordered, event=push).outputs["noise"] == "1"
    for inputs in ({"base": "main"}, {"pr": str(pr.number)}):
        assert action(pr, reordered, event=push, env={"DEFAULT_BRANCH": "main"}, **inputs).outputs["noise"] == "0"
