"""Runs the steps of examples/atlantis/repos.yaml as Atlantis would, with real Terraform.

Each case is also planned with the built-in step's command line. The two plans
must be the same, and Atlantis must find the same summary in both outputs.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, field
from typing import Any

import pytest

from lab import Files, Lab, write
from places import ROOT

EXAMPLE = ROOT / "examples" / "atlantis"
VERSION = "1.99.0"  # Only a name: the project's version is whichever is on PATH.

# What Atlantis searches a plan's output for.
COUNTS = re.compile(r"Plan: (?:\d+ to import, )?\d+ to add, \d+ to change, \d+ to destroy(?:, \d+ to forget)?\.")
NO_CHANGES = re.compile(r"No changes. (?:Your infrastructure matches the configuration|Infrastructure is up-to-date).")
DRIFT = "Note: Objects have changed outside of Terraform"
ANSI = re.compile(r"[\x1b\x9b]\[?[0-9;]*m")

STEP = re.compile(
    r"""\s*-\ (?: (?P<builtin>init|show)
               | run:\ (?P<shown>.+)
               | run:\n\s+command:\ (?P<hidden>.+)\n\s+output:\ hide )\n""",
    re.VERBOSE,
)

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
UNDECLARED = {"terraform.tfvars": "stray = 1\n"}
AWKWARD = """a,b  'c' "d" [e] * \\, \\\\ $HOME $(touch ran) `touch ran`; touch ran #,"""


@dataclass(frozen=True)
class Case:
    name: str
    files: Files = field(default_factory=dict)  # beside, or in place of, CONFIG as main.tf
    comment: tuple[str, ...] = ()  # what follows `atlantis plan --`
    extra_args: tuple[str, ...] = ()
    applied: bool = False  # CONFIG is applied first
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
    Case("warning that quotes summaries", {"check.tf": CHECK}, summary=FOUR_ADDED, shows=("\n│ - last words",)),
    Case(
        "warning that quotes summaries, without colour",
        {"check.tf": CHECK},
        comment=("-no-color",),
        summary=FOUR_ADDED,
        shows=("\n│ - last words",),
    ),
    Case(
        "value that quotes summaries",
        {"terraform.tfvars": f'text = "{LOOKALIKES}"\n'},
        summary=FOUR_ADDED,
        shows=("- last words",),
    ),
    Case("empty plan", applied=True, shows=("No changes.",)),
    Case("empty plan with a warning", UNDECLARED, applied=True, shows=("No changes.", STRAY)),
    Case(
        "outputs only",
        {"out.tf": 'output "greeting" { value = "hello" }\n'},
        applied=True,
        shows=('greeting = "hello"',),
    ),
    Case("pull request's rules are not read", {".tfsift.toml": "not TOML"}, shows=('"plain"',)),
    Case(
        "show's warning lands in the JSON file",
        env={"TF_CLI_CONFIG_FILE": "missing.tfrc"},
        shows=('"plain"',),
    ),
    Case(
        "OpenTofu",
        STAGING,
        tool="tofu",
        workspace="staging",
        comment=("-target=terraform_data.text",),
        shows=("from staging", TARGETING),
    ),
]

FAILING = [
    Case(
        "failing plan",
        {"bad.tf": 'output "bad" { value = tonumber(var.text) }\n'},
        shows=("Error: Invalid function argument",),
    ),
    Case("variable without a value", {"bad.tf": 'variable "needed" {}\n'}, shows=("No value for required variable",)),
    Case("argument that Atlantis garbles", comment=("-var", "text=café"), shows=("only ASCII arguments",)),
]


@dataclass(frozen=True)
class Step:
    command: str
    is_builtin: bool
    is_hidden: bool


def read_steps() -> list[Step]:
    """The plan stage. Reads only the YAML that the example uses, and refuses the rest."""
    text = re.sub(r"(?m)^\s*#.*\n", "", (EXAMPLE / "repos.yaml").read_text())
    listed = text.partition("    plan:\n      steps:\n")[2]
    assert listed, listed
    assert not STEP.sub("", listed), listed
    return [
        Step(found["builtin"] or found["shown"] or found["hidden"], bool(found["builtin"]), bool(found["hidden"]))
        for found in STEP.finditer(listed)
    ]


def escape(arguments: tuple[str, ...]) -> str:
    """COMMENT_ARGS. Of a character of several bytes, Atlantis keeps the first."""
    return ",".join("".join(f"\\{chr(char.encode()[0])}" for char in argument) for argument in arguments)


class Project:
    """A checkout, and the server around it."""

    def __init__(self, lab: Lab, case: Case) -> None:
        self.lab, self.case = lab, case
        self.plan_file = lab.work / f"my project-{case.workspace}.tfplan"
        self.show_file = self.plan_file.with_suffix(".json")
        self.recorded = lab.root / "arguments"
        if case.applied:
            lab.apply(case.tool, {"main.tf": CONFIG})
        write(lab.work, {"main.tf": CONFIG, **case.files})

        self.tool = str(shutil.which(case.tool))
        recorder = lab.bin / (case.tool + VERSION if case.versioned else case.tool)
        recorder.write_text(
            f'#!/bin/sh\n[ "$1" != plan ] || printf "%s\\n" "$@" >{shlex.quote(str(self.recorded))}\n'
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
            "COMMENT_ARGS": escape(case.comment),
            "DIR": str(self.lab.work),
            "PLANFILE": str(self.plan_file),
            "SHOWFILE": str(self.show_file),
            "WORKSPACE": case.workspace,
            **case.env,
        }
        outputs = []
        for step in read_steps():
            if step.is_builtin and step.command == "init":
                self.terraform("init", "-input=false")
            elif step.is_builtin:
                self.show_file.write_text(self.terraform("show", "-json", str(self.plan_file)), encoding="utf-8")
            else:
                command = f"{step.command} {shlex.join(case.extra_args)}" if step.is_hidden else step.command
                result = self.lab.attempt("sh", "-c", command, env=env, merge=True)
                if result.status != 0:
                    return False, ANSI.sub("", result.stdout)
                if result.stdout and not step.is_hidden:
                    outputs.append(ANSI.sub("", result.stdout))
        return True, "\n".join(outputs).strip()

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
    assert project.recorded.read_text().splitlines() == project.builtin_arguments()
    assert lab.run(project.tool, "workspace", "show").strip() == case.workspace
    assert not (lab.work / "ran").exists(), "a shell evaluated the comment"

    ours = project.planned()
    theirs = project.terraform(*project.builtin_arguments())
    assert ours == project.planned()
    assert summaries(posted) == ([case.summary] if case.summary else summaries(theirs))
    assert "```" not in posted
    check_text(case, posted)


@pytest.mark.parametrize("case", FAILING, ids=lambda case: case.name)
def test_failure(case: Case, lab: Lab) -> None:
    succeeded, posted = Project(lab, case).run_workflow()
    assert not succeeded, posted
    check_text(case, posted)
