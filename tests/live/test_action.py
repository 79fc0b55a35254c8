"""The Action's script against a real Gitea."""

import base64
import json
import os
from dataclasses import dataclass

from gitea import BOT, OTHER, OWNER, REPO, Env, Json, wait_for
from places import ROOT
from plans import edit, oversized, plan, resource
from pull_request import PullRequest, run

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


@dataclass
class Step:
    """What one run of the Action's script left."""

    log: str
    summary: str
    outputs: Env


def action(pr: PullRequest, text: str, status: int = 0, event: Json = None, **variables: str) -> Step:
    """Runs the script as a runner would."""
    files = {name: pr.directory / name for name in ("GITHUB_EVENT_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    for file in files.values():
        file.write_text("")
    files["GITHUB_EVENT_PATH"].write_text(json.dumps(event or {"pull_request": {"number": pr.number}}))
    (pr.directory / "plan.json").write_text(text)
    env = {
        "PATH": f"{pr.binary.parent}:{os.defpath}",
        "GITHUB_ACTIONS": "true",
        "GITEA_ACTIONS": "true",
        "GITHUB_API_URL": f"{pr.gitea.url}/api/v1",
        "GITHUB_REPOSITORY": REPO,
        "HEAD_REPOSITORY": REPO,
        "INPUT_PLAN": "plan.json",
        "INPUT_TOKEN": pr.gitea.tokens[BOT],
    } | {name: str(file) for name, file in files.items()}
    result = run(["bash", str(ROOT / "action/sift.sh")], pr.directory, env | variables, status)
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return Step(result.stdout + result.stderr, files["GITHUB_STEP_SUMMARY"].read_text(), outputs)


def test_action_posts_summarises_and_counts(pr: PullRequest) -> None:
    (pr.directory / "my rules.toml").write_text(RULES)
    reordered = [resource(f"noise_{number}", ["a", "b"], ["b", "a"], "acme_list", "items") for number in range(3)]
    text = plan(resource("app", "old", "first"), resource("gone", "old", None), *reordered)
    step = action(pr, text, INPUT_CONFIG="my rules.toml")
    pr.holds("first")
    assert '"old" -> "first"' in step.summary
    outputs = {name: json.loads(value) for name, value in step.outputs.items()}
    counts = {"import": 0, "add": 0, "change": 4, "destroy": 1, "forget": 0, "invoke": 0}
    totals = {"has-changes": True, "real": 2, "likely": 0, "noise": 3}
    assert outputs == totals | {"counts": counts, "real-counts": counts | {"change": 1}}


def test_action_takes_inputs_literally(pr: PullRequest) -> None:
    name = "-$(touch expanded) *.json"
    (pr.directory / name).write_text(edit("second"))
    action(pr, edit("first"), INPUT_PLAN=f"plan.json\n{name}\n", INPUT_ID=name)
    [comment] = pr.holds("first")
    assert "second" in comment["body"]
    assert f"· `{name}`" in comment["body"]
    assert not (pr.directory / "expanded").exists(), "expected no shell expansion"


def test_action_obeys_its_switches(pr: PullRequest) -> None:
    step = action(pr, plan(), INPUT_SKIP_EMPTY="true")
    assert step.outputs["has-changes"] == "false"
    action(pr, edit("first"), INPUT_COMMENT="false")
    action(pr, edit("first"), INPUT_COMMENT="no", status=1)
    pr.holds()
    (pr.directory / ".tfsift.toml").write_text("not TOML")
    action(pr, edit("first"), INPUT_NO_CONFIG="true")
    pr.holds("first")


def test_action_keeps_the_summary_under_a_mebibyte(pr: PullRequest) -> None:
    summary = action(pr, oversized(), INPUT_COMMENT="false").summary
    size = len(summary.encode())
    assert 65_536 < size < 1 << 20
    assert "Cut to fit" in summary


def test_action_tolerates_a_read_only_token_only_from_a_fork_or_dependabot(pr: PullRequest) -> None:
    token = pr.gitea.token(BOT, "read:issue")
    for restricted in ({"HEAD_REPOSITORY": f"{OTHER}/infra"}, {"GITHUB_ACTOR": "dependabot[bot]"}):
        for given in (token, ""):
            step = action(pr, edit("first"), 0, None, INPUT_TOKEN=given, **restricted)
            assert "first" in step.summary
            assert step.outputs["real"] == "1"
            assert "::warning::" in step.log
            assert "first" in step.log
            action(pr, "", status=1, INPUT_TOKEN=given, **restricted)
    step = action(pr, edit("first"), status=1, INPUT_TOKEN=token)
    assert "first" in step.summary
    assert "`write:issue`" in step.log
    pr.holds()


def test_action_outside_a_pull_request_posts_only_if_told_where(pr: PullRequest) -> None:
    push = {"ref": "refs/heads/main"}
    step = action(pr, edit("first"), event=push)
    assert "first" in step.summary
    assert step.outputs["real"] == "1"
    pr.holds()
    action(pr, edit("first"), event=push, INPUT_PR=str(pr.number))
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
        action(pr, edit(value), event=job["event"], INPUT_TOKEN=job["token"], **variables)
    [comment] = pr.holds("second")
    # The job's token was recognised, so no second comment was posted to learn its user.
    assert pr.say(OTHER, "next")["id"] == comment["id"] + 1
    assert job["event"]["pull_request"]["head"]["sha"] in comment["body"]
    link = pr.gitea.api("GET", f"/repos/{REPO}/actions/runs/{job['run_id']}")["html_url"]
    assert any(f"]({link}{end}" in comment["body"] for end in ")?"), comment["body"]

    # A user's token may not ask who it is either, and must not take the job's comment for its own.
    pr.comment(edit("third"), token=pr.gitea.token(BOT, "write:issue"))
    pr.holds("second", "next", "third")
