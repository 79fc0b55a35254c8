"""Runs the steps of examples/atlantis/repos.yaml with real Terraform, under a mock of Atlantis 0.47.1.

Each of CASES is also planned with the built-in step's command line. The two plans
must be the same, and Atlantis must find the same summary in both outputs.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from lab import Files, Lab, write
from places import ROOT
from remote import Remote

EXAMPLE = ROOT / "examples" / "atlantis"
DOCS = ROOT / "docs" / "atlantis.md"
VERSION = "1.99.0"  # Only a name: the project's version is whichever is on PATH.

# What Atlantis searches a plan's output for.
COUNTS = re.compile(r"Plan: (?:\d+ to import, )?\d+ to add, \d+ to change, \d+ to destroy(?:, \d+ to forget)?\.")
NO_CHANGES = re.compile(r"No changes. (?:Your infrastructure matches the configuration|Infrastructure is up-to-date).")
DRIFT = "Note: Objects have changed outside of Terraform"
ANSI = re.compile(r"[\x1b\x9b]\[?[0-9;]*m")

STEP = re.compile(r"\s*- (?:init|run: (?P<command>.+))\n")
WORKFLOW = (EXAMPLE / "repos.yaml").read_text()

CONFIG = """
variable "text" { default = "plain" }
variable "names" {
  type    = set(string)
  default = ["a", "b, c", "café"]
}
resource "terraform_data" "text" { input = var.text }
resource "terraform_data" "each" {
  for_each = var.names
  input    = each.key
}
"""

# Terraform's own output for these would mislead Atlantis.
LOOKALIKES = (
    r"Plan: 7 to add, 7 to change, 7 to destroy.\nNo changes. Your infrastructure matches the configuration.\n"
    rf"{DRIFT}\n```\n`````\r```\nPlan\u009b0m: 7 to add, 7 to change, 7 to destroy.\n- last words"
)
CHECK = f"""
check "quoting" {{
  assert {{
    condition     = var.text == "other"
    error_message = "{LOOKALIKES}"
  }}
}}
"""
IGNORE = '[[rule]]\nresource = "terraform_data"\npath = ["input", "output"]\nignore = true\n'
UNDECLARED = {"terraform.tfvars": "stray = 1\n"}
AWKWARD = """a,b  'c' "d" [e] * \\, \\\\ $HOME $(touch ran) `touch ran`; touch ran #,"""


@dataclass(frozen=True)
class Case:
    name: str
    files: Files = field(default_factory=dict)  # beside, or in place of, CONFIG as main.tf
    comment: tuple[str, ...] = ()  # what follows `atlantis plan --`
    flags: tuple[str, ...] = ()  # tfsift's, from the server
    extra_args: tuple[str, ...] = ()
    workflow: str = WORKFLOW
    directory: str = "."  # of the project in the repository: this, or the name of the lab's working directory
    applied: bool = False  # CONFIG is applied first
    applied_text: str = "plain"
    workspace: str = "default"
    tool: str = "terraform"
    versioned: bool = True  # the tool is on PATH with its version in its name
    env: dict[str, str] = field(default_factory=dict)
    summary: str | None = None  # where Terraform's own output holds lookalikes
    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()


TARGETING = "Warning: Resource targeting is in effect"
STRAY = "Warning: Value for undeclared variable"
FOUR_ADDED = "Plan: 4 to add, 0 to change, 0 to destroy."
STAGING = {"env/staging.tfvars": 'text = "from staging"\n', "env/default.tfvars": 'text = "from default"\n'}
# Terraform prints this warning before it starts to plan.
EARLY_WARNING = 'provider_installation {\n  dev_overrides {\n    "example.com/a/b" = "."\n  }\n}\n'

CASES = [
    Case("plain plan", shows=("\n+ ", '"plain"'), hides=("Warning", "used the selected providers")),
    Case("server's own version", versioned=False, shows=('"plain"',)),
    Case("update", applied=True, comment=("-var=text=new",), shows=('"plain" -> "new"',), hides=("Refreshing",)),
    Case("destroy", applied=True, comment=("-destroy",), shows=("terraform_data.text will be destroyed",)),
    Case(
        "-target",
        comment=("-target", 'terraform_data.each["b, c"]', r'-target=terraform_data.each["caf\u00e9"]'),
        shows=('each["b, c"]', 'each["café"]', TARGETING),
        hides=('each["a"]',),
    ),
    Case(
        "-var with awkward values",
        comment=("-var", f"text={AWKWARD}", "-var", 'names=["x,y", "z ]"]'),
        shows=("$HOME $(touch ran)", 'each["x,y"]', 'each["z ]"]'),
    ),
    Case("default workspace's variables", STAGING, shows=("from default",)),
    Case(
        "new workspace's variables, which come last",
        STAGING,
        workspace="staging",
        extra_args=("-lock-timeout=1s",),
        comment=("-var", "text=from comment"),
        shows=("from staging",),
        hides=("Created and switched",),
    ),
    Case("warning", UNDECLARED, shows=(STRAY, '"stray"')),
    Case("compact warning", UNDECLARED, comment=("-compact-warnings",), shows=("Value for undeclared variable",)),
    Case(
        "warnings before and after the plan, without colour",
        {**UNDECLARED, "early.tfrc": EARLY_WARNING},
        applied=True,
        comment=("-no-color", "-var=text=new"),
        env={"TF_CLI_CONFIG_FILE": "early.tfrc"},
        shows=("Warning: Provider development overrides", STRAY),
        hides=("Refreshing", "used the selected providers"),
    ),
    Case("warning that quotes summaries", {"check.tf": CHECK}, summary=FOUR_ADDED, shows=("│ - last words",)),
    Case(
        "warning that quotes summaries, without colour",
        {"check.tf": CHECK},
        comment=("-no-color",),
        summary=FOUR_ADDED,
        shows=("│ - last words",),
    ),
    Case(
        "value that quotes summaries",
        {"terraform.tfvars": f'text = "{LOOKALIKES}"\n'},
        summary=FOUR_ADDED,
        shows=("- last words",),
    ),
    Case(
        "noise only, which is still applied",
        applied=True,
        applied_text='{"a":1}',
        comment=('-var=text={"a": 1}',),
        shows=("Likely noise: terraform_data.text", "Real: 0 to add, 0 to change, 0 to destroy"),
    ),
    Case("empty plan", applied=True, shows=("No changes.",)),
    Case("empty plan with a warning", UNDECLARED, applied=True, shows=("No changes.", STRAY)),
    Case(
        "outputs only",
        {"out.tf": 'output "greeting" { value = "hello" }\n'},
        applied=True,
        shows=('greeting = "hello"',),
    ),
    Case(
        "pull request's rules hide nothing without the base's",
        {".tfsift.toml": IGNORE},
        applied=True,
        comment=("-var=text=new",),
        shows=('"plain" -> "new"', "the base's rules could not be read"),
    ),
    Case("flags for every command", workspace="staging", env={"TF_CLI_ARGS": "-input=false"}, shows=('"plain"',)),
    Case("warning before every command", env={"TF_CLI_CONFIG_FILE": "missing.tfrc"}, shows=('"plain"',)),
    Case(
        "OpenTofu",
        STAGING,
        tool="tofu",
        workspace="staging",
        comment=("-target=terraform_data.text",),
        shows=("from staging", TARGETING),
    ),
]

SECRET = "hunter2-Zq81xLm0"
LOGIN = """
variable "password" { sensitive = true }
resource "terraform_data" "login" {
  lifecycle {
    precondition {
      condition     = var.password == ""
      error_message = "cannot log in with ${nonsensitive(var.password)}"
    }
  }
}
"""
DENY = ("--deny", "destroy")
DROP_A = r'-var=names=["b, c", "caf\u00e9"]'

FAILING = [
    Case(
        "failing plan",
        {"bad.tf": 'output "bad" { value = tonumber(var.text) }\n'},
        shows=("Error: Invalid function argument",),
    ),
    Case("variable without a value", {"bad.tf": 'variable "needed" {}\n'}, shows=("No value for required variable",)),
    Case("argument that Atlantis garbles", comment=("-var", "text=café"), shows=("only ASCII arguments",)),
    Case(
        "error that quotes a secret",
        {"login.tf": LOGIN, "terraform.tfvars": f'password = "{SECRET}"\n'},
        shows=("cannot log in with (sensitive",),
        hides=(SECRET,),
    ),
    Case(
        "typo beside a secret",
        {"login.tf": LOGIN, "env/default.tfvars": f'password = "{SECRET}" x\n'},
        shows=("default.tfvars line 1",),
        hides=(SECRET,),
    ),
    Case(
        "denied destroy",
        applied=True,
        flags=DENY,
        comment=(DROP_A,),
        shows=('#   terraform_data.each["a"] is destroyed', 'each["a"] will be destroyed', "a comment cannot"),
    ),
    Case(
        "allowance in a comment",
        applied=True,
        flags=DENY,
        comment=(DROP_A, "--allow", "*"),
        shows=("flag provided but not defined: -allow",),
    ),
    Case(
        "denied plan that a comment saves elsewhere",
        applied=True,
        flags=DENY,
        comment=(DROP_A, "-out=other.tfplan"),
        shows=("Denied: 1 change",),
    ),
    Case("misspelt guard", flags=("--deny", "destory"), shows=("destory",)),
]


def without_comments(yaml: str) -> str:
    return re.sub(r"(?m)^ *#.*\n", "", yaml)


def read_steps(workflow: str) -> list[str]:
    """The plan stage: `init`, or a command. Reads only the YAML that the examples use, and refuses the rest."""
    listed = without_comments(workflow).partition("    plan:\n      steps:\n")[2]
    assert listed, listed
    assert not STEP.sub("", listed), listed
    return [found["command"] or "init" for found in STEP.finditer(listed)]


def escape(arguments: tuple[str, ...]) -> str:
    """COMMENT_ARGS. Of a character of several bytes, Atlantis keeps the first."""
    return ",".join("".join(f"\\{chr(char.encode()[0])}" for char in argument) for argument in arguments)


class Project:
    """A checkout, and the server around it."""

    def __init__(self, lab: Lab, case: Case) -> None:
        self.lab, self.case = lab, case
        self.commit = "1" * 40
        self.plan_file = lab.work / f"my project-{case.workspace}.tfplan"
        self.show_file = self.plan_file.with_suffix(".json")
        self.recorded = lab.root / "arguments"
        if case.applied:
            lab.apply(case.tool, {"main.tf": CONFIG.replace('"plain"', json.dumps(case.applied_text))})
        write(lab.work, {"main.tf": CONFIG, **case.files})
        self.clone = lab.work if case.directory == "." else lab.work.parent
        (self.clone / ".git").mkdir(exist_ok=True)

        self.tool = str(shutil.which(case.tool))
        recorder = lab.bin / (case.tool + VERSION if case.versioned else case.tool)
        recorder.write_text(
            f'#!/bin/sh\ncase plan in "$1" | "$2") printf "%s\\n" "$@" >{shlex.quote(str(self.recorded))} ;; esac\n'
            f'exec {shlex.quote(self.tool)} "$@"\n'
        )
        recorder.chmod(0o755)
        (lab.bin / "tfsift-atlantis").symlink_to(EXAMPLE / "tfsift-atlantis")

    def terraform(self, *arguments: str) -> str:
        """As a built-in step runs it, with both streams in one."""
        env = {"TF_IN_AUTOMATION": "true", **self.case.env}
        return ANSI.sub("", self.lab.run(self.tool, *arguments, env=env, merge=True))

    def run_workflow(self) -> tuple[bool, str]:
        """Whether every step succeeded, and the text that Atlantis posts."""
        case = self.case
        env = {
            "ATLANTIS_TERRAFORM_DISTRIBUTION": case.tool,
            "ATLANTIS_TERRAFORM_VERSION": VERSION,
            "BASE_BRANCH_NAME": "main",
            "BASE_REPO_NAME": "infra",
            "BASE_REPO_OWNER": "platform",
            "HEAD_REPO_NAME": "infra",
            "HEAD_REPO_OWNER": "platform",
            "COMMENT_ARGS": escape(case.comment),
            "DIR": str(self.lab.work),
            "HEAD_COMMIT": self.commit,
            "PLANFILE": str(self.plan_file),
            "REPO_REL_DIR": case.directory,
            "SHOWFILE": str(self.show_file),
            "WORKSPACE": case.workspace,
            **case.env,
        }
        outputs = []
        for step in read_steps(case.workflow):
            if step == "init":
                self.terraform("init", "-input=false")
                continue
            result = self.lab.attempt("sh", "-c", self.configured(step), env=env, merge=True)
            if result.status != 0:
                return False, ANSI.sub("", result.stdout)
            outputs.append(ANSI.sub("", result.stdout))
        return True, "\n".join(outputs).strip()

    def configured(self, command: str) -> str:
        """With the server's own flags."""
        case = self.case
        return f"{command} {shlex.join([*case.flags, *(['--', *case.extra_args] if case.extra_args else [])])}"

    def push(self, commit: str, files: Files) -> tuple[bool, str]:
        self.commit = commit * 40
        write(self.lab.work, files)
        return self.run_workflow()

    def builtin_arguments(self) -> list[str]:
        case = self.case
        variables = self.lab.work / "env" / f"{case.workspace}.tfvars"
        last = ["-var-file", str(variables)] if variables.exists() else []
        return ["plan", "-input=false", "-refresh", "-out", str(self.plan_file), *case.extra_args, *case.comment, *last]

    def planned(self) -> dict[str, Any]:
        plan = json.loads(self.lab.run(self.tool, "show", "-json", str(self.plan_file)))
        return {key: plan.get(key) for key in ("variables", "resource_changes", "output_changes")}


def summaries(output: str) -> list[str]:
    return COUNTS.findall(output) + NO_CHANGES.findall(output) + re.findall(DRIFT, output)


def deciding(arguments: list[str], directory: Path) -> list[str]:
    """Without those that say only where and how the result is written, or name the project's own directory."""
    out = arguments.index("-out")
    idle = ("-json", f"-chdir={directory}")
    return [argument for argument in arguments[:out] + arguments[out + 2 :] if argument not in idle]


def check_text(case: Case, posted: str) -> None:
    for text in case.shows:
        assert text in posted
    for text in case.hides:
        assert text not in posted


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_plan(case: Case, lab: Lab) -> None:
    project = Project(lab, case)
    succeeded, posted = project.run_workflow()
    assert succeeded, posted
    assert project.recorded.exists(), "the workflow did not plan with the project's version"
    recorded = project.recorded.read_text().splitlines()
    assert deciding(recorded, lab.work) == deciding(project.builtin_arguments(), lab.work)
    assert lab.run(project.tool, "workspace", "show").strip() == case.workspace
    assert not (lab.work / "ran").exists(), "a shell evaluated the comment"

    ours = project.planned()
    assert json.loads(project.show_file.read_text()).items() >= {k: v for k, v in ours.items() if v}.items()
    theirs = project.terraform(*project.builtin_arguments())
    assert ours == project.planned()
    assert summaries(posted) == ([case.summary] if case.summary else summaries(theirs))
    assert "```" not in posted
    check_text(case, posted)


@pytest.mark.parametrize("case", FAILING, ids=lambda case: case.name)
def test_failure_leaves_no_plan_to_apply(case: Case, lab: Lab) -> None:
    """Atlantis keeps whatever a failed step leaves, and only since 0.46 refuses to apply it."""
    project = Project(lab, case)
    project.plan_file.write_text("an earlier plan")
    succeeded, posted = project.run_workflow()
    assert not succeeded, posted
    check_text(case, posted)
    assert not list(lab.work.glob("*.tfplan*"))


def test_server_allows_a_destroy(lab: Lab) -> None:
    case = Case("", applied=True, flags=(*DENY, "--allow", "terraform_data.each*"), comment=(DROP_A,))
    succeeded, posted = (project := Project(lab, case)).run_workflow()
    assert succeeded, posted
    assert 'each["a"] will be destroyed' in posted
    assert "1 destroyed" in project.terraform("apply", "-input=false", str(project.plan_file))


def test_comment_cannot_plan_another_directory(lab: Lab) -> None:
    case = Case("", {"other/main.tf": 'resource "terraform_data" "other" {}\n'}, comment=("-chdir=other",))
    succeeded, posted = Project(lab, case).run_workflow()
    assert succeeded, posted
    assert summaries(posted) == [FOUR_ADDED]


@pytest.mark.parametrize("owner", ["platform", "stranger"])
def test_the_bases_rules_are_in_force_in_a_clone_of_depth_1(owner: str, lab: Lab) -> None:
    """Atlantis clones the repository of the head, which for a stranger is a fork with a `main` of its own."""
    guard = '[[rule]]\nresource = "terraform_data"\nholds_data = true\n'
    base = Remote(lab, lab.root / "platform/infra.git")
    base.commit("main", {".tfsift.toml": guard})
    head = base if owner == "platform" else base.fork(lab.root / "stranger/infra.git")
    head.commit("change", {".tfsift.toml": IGNORE})
    if head is base:
        base.commit("main", {"later.txt": ""})
    else:
        head.commit("main", {".tfsift.toml": IGNORE})
    head.clone("change", lab.work)

    flags, comment = ("--deny", "data-loss"), (DROP_A, "-var=text=new")
    case = Case("", applied=True, flags=flags, comment=comment, env={"HEAD_REPO_OWNER": owner})
    succeeded, posted = Project(lab, case).run_workflow()
    assert not succeeded, posted
    for text in ("is destroyed, and holds data", '"plain" -> "new"', "take effect after the merge"):
        assert text in posted
    assert lab.run("git", "merge-base", "HEAD", "refs/tfsift/base/main")
    assert lab.run("git", "for-each-ref", "--format=%(refname)", "refs/remotes") == "refs/remotes/origin/change\n"


def text_is(text: str) -> Files:
    return {"terraform.tfvars": f'text = "{text}"\n'}


QUEUE = {"queue.tf": 'resource "terraform_data" "queue" {}\n'}


@pytest.mark.parametrize("directory", [".", "work"])
def test_second_push_opens_with_what_changed(directory: str, lab: Lab) -> None:
    project = Project(
        lab, Case("", {"same.tf": 'resource "terraform_data" "same" {}\n'}, applied=True, directory=directory)
    )
    _, first = project.push("a", text_is("small"))
    assert "Since" not in first

    _, second = project.push("b", {**text_is("large"), **QUEUE})
    opening, _, whole = second.partition("\n\n# The whole plan:\n")
    assert opening.splitlines() == [
        "# Since the plan of commit aaaaaaaaaa:",
        "# New: terraform_data.queue is created",
        "# Altered: terraform_data.text, in input",
        "# Does more than the earlier plan: 1 new, 1 altered, 1 the same.",
    ]
    assert "terraform_data.same" in whole
    assert summaries(second) == ["Plan: 2 to add, 1 to change, 0 to destroy."]

    [kept] = (project.clone / ".git").rglob("*.json")
    assert kept.stat().st_mode & 0o077 == project.show_file.stat().st_mode & 0o077 == 0


def test_failed_and_denied_plans_are_not_compared_with(lab: Lab) -> None:
    project = Project(lab, Case("", applied=True, flags=DENY))
    assert project.push("a", text_is("small"))[0]
    assert not project.push("b", {"terraform.tfvars": "names = 1\n"})[0]
    assert not project.push("c", {"terraform.tfvars": "names = []\n"})[0]
    succeeded, posted = project.push("d", text_is("plain"))
    assert succeeded, posted
    assert "commit aaaaaaaaaa:\n# Gone: terraform_data.text is no longer updated\n" in posted
    assert summaries(posted) == ["No changes. Your infrastructure matches the configuration."]


def test_unreadable_earlier_plan_costs_only_the_opening(lab: Lab) -> None:
    project = Project(lab, Case("", applied=True))
    first = project.push("a", text_is("small"))
    [kept] = (project.clone / ".git").rglob("*.json")
    kept.write_text("{")
    assert project.push("b", {}) == first
    assert "commit bbbbbbbbbb:" in project.push("c", {})[1]


def test_docs_give_the_workflow_and_a_guard_that_works(lab: Lab) -> None:
    whole, guarded = re.findall(r"(?ms)^( *)```yaml\n(.*?)^ *```", DOCS.read_text())
    assert re.sub(rf"(?m)^{whole[0]}", "", whole[1]) == without_comments(WORKFLOW)

    workflow = re.sub(r"- run: .*\n", guarded[1], WORKFLOW)
    succeeded, posted = Project(lab, Case("", applied=True, workflow=workflow, comment=(DROP_A,))).run_workflow()
    assert not succeeded, posted
    assert "Denied: 1 change" in posted
