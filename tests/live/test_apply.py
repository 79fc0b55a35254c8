"""`tfsift apply` with real Terraform and OpenTofu."""

import contextlib
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from gitea import wait_for
from lab import TIMEOUT_SECONDS, Files, Lab, Result, write

QUESTION = "Only 'yes' will do: "
EDIT = '"old" -> "new"'
LOCK = ".terraform.tfstate.lock.info"
CTRL_C, CTRL_D = "\x03", "\x04"

# Makes standard input the controlling terminal, as it is for a command that a shell starts.
LOG_IN = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"

# Stands for Terraform, in its process group, and notes each command and each signal. After an interrupt it stays a
# moment, for a second signal to arrive or for tfsift to leave too soon.
WITNESS = """#!%(python)s
import signal, subprocess, sys, time
heard = []
def note(word):
    with open(%(log)r, "a") as log:
        print(word, file=log)
def hear(number, _):
    heard.append(number)
    note(signal.Signals(number).name)
for number in signal.SIGINT, signal.SIGTERM:
    signal.signal(number, hear)
if sys.argv[1] in ("plan", "apply"):
    note(sys.argv[1])
status = subprocess.call([%(tool)r, *sys.argv[1:]])
if heard:
    time.sleep(0.5)
    note("ended")
sys.exit(status)
"""


def data(value: str, rest: str = "", name: str = "a") -> str:
    return f'resource "terraform_data" "{name}" {{\n  input = {value}\n  {rest}\n}}\n'


def running(command: str) -> str:
    return f'provisioner "local-exec" {{ command = "{command}" }}'


OLD = {"main.tf": data('"old"')}
NEW = {"main.tf": data('"new"')}
OTHER = {"main.tf": data('"other"')}


@pytest.fixture(params=["terraform", "tofu"])
def tool(request: pytest.FixtureRequest, lab: Lab) -> str:
    (lab.root / "tmp").mkdir()
    lab.env.update(TFSIFT_TERRAFORM=request.param, TMPDIR=str(lab.root / "tmp"))
    return request.param


@pytest.fixture
def witness(lab: Lab, tool: str) -> Path:
    log = lab.root / "witnessed"
    write(lab.bin, {"witness": WITNESS % {"python": sys.executable, "log": str(log), "tool": tool}})
    (lab.bin / "witness").chmod(0o755)
    lab.env["TFSIFT_TERRAFORM"] = "witness"
    return log


def applied(directory: Path) -> dict[str, Any]:
    """Each resource's input, as the state has it."""
    state = directory / "terraform.tfstate"
    resources = json.loads(state.read_text() or "{}").get("resources", []) if state.exists() else []
    return {each["name"]: each["instances"][0]["attributes"]["input"]["value"] for each in resources}


def leftovers(lab: Lab) -> list[Path]:
    """Temporary plans and state locks."""
    return [*(lab.root / "tmp").iterdir(), *lab.work.rglob(LOCK)]


def approve(lab: Lab, files: Files, *arguments: str, status: int = 0) -> Result:
    write(lab.work, files)
    result = lab.attempt("tfsift", "apply", "--auto-approve", *arguments)
    assert result.status == status, result.stdout + result.stderr
    assert leftovers(lab) == []
    return result


@dataclass
class Terminal:
    """The user's side of a terminal on which tfsift runs."""

    process: subprocess.Popen[bytes]
    screen: int
    shown: bytes = b""

    @property
    def text(self) -> str:
        return self.shown.decode(errors="replace")

    def type(self, keys: str) -> None:
        os.write(self.screen, keys.encode())

    def read(self) -> bool:
        assert select.select([self.screen], [], [], TIMEOUT_SECONDS)[0], f"it hangs after:\n{self.text}"
        chunk = b""
        # Linux ends the reading of a closed terminal with an error.
        with contextlib.suppress(OSError):
            chunk = os.read(self.screen, 4096)
        self.shown += chunk
        return bool(chunk)

    def expect(self, words: str) -> None:
        while words not in self.text:
            assert self.read(), f"it ended without {words!r}:\n{self.text}"

    def finish(self) -> int:
        while self.read():
            pass
        return self.process.wait(TIMEOUT_SECONDS)


@contextlib.contextmanager
def at_question(lab: Lab, *arguments: str, typed_ahead: str = "") -> Iterator[Terminal]:
    """Runs `tfsift apply` on a terminal until it asks. However it ends, it must leave nothing behind."""
    screen, device = pty.openpty()
    os.write(screen, typed_ahead.encode())
    command = [sys.executable, "-c", LOG_IN, "tfsift", "apply", "--color=never", *arguments]
    with subprocess.Popen(command, cwd=lab.work, env=lab.env, stdin=device) as process:
        os.close(device)
        try:
            terminal = Terminal(process, screen)
            terminal.expect(QUESTION)
            assert len(leftovers(lab)) == 1, "the plan is not where a leftover one is looked for"
            yield terminal
        finally:
            # The hang-up ends whatever a failed test left running.
            os.close(screen)
    assert leftovers(lab) == []


def test_only_yes_applies(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    write(lab.work, NEW)
    for answer in ("no\n", "y\n", "YES\n", "yes please\n", "\n", CTRL_D):
        with at_question(lab) as terminal:
            terminal.type(answer)
            assert terminal.finish() == 1, answer
        assert "the answer was not 'yes'" in terminal.text
        assert applied(lab.work) == {"a": "old"}

    with at_question(lab) as terminal:
        assert EDIT in terminal.text
        assert 'workspace "default"' in terminal.text
        terminal.type("yes\n")
        assert terminal.finish() == 0, terminal.text
    assert "Apply complete!" in terminal.text
    assert applied(lab.work) == {"a": "new"}


def test_a_yes_from_a_pipe_applies_nothing(lab: Lab, tool: str) -> None:
    write(lab.work, NEW)
    result = lab.attempt("sh", "-c", "echo yes | tfsift apply")
    assert result.status == 1
    assert "no terminal to ask on" in result.stderr
    assert (applied(lab.work), leftovers(lab)) == ({}, [])


@pytest.mark.parametrize(("ahead", "answer"), [("yes\n", "no\n"), ("yes", "\n")], ids=["entered", "half typed"])
def test_a_yes_typed_ahead_is_dropped(lab: Lab, tool: str, ahead: str, answer: str) -> None:
    write(lab.work, NEW)
    with at_question(lab, typed_ahead=ahead) as terminal:
        terminal.type(answer)
        assert terminal.finish() == 1, terminal.text
    assert "the answer was not 'yes'" in terminal.text
    assert applied(lab.work) == {}


def test_a_saved_plan_is_applied_as_it_was_shown(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    for files, name in (NEW, "tfplan"), (OTHER, "other.tfplan"):
        write(lab.work, files)
        lab.run(tool, "plan", "-input=false", f"-out={name}")

    with at_question(lab, "tfplan") as terminal:
        assert EDIT in terminal.text
        # In place, so that neither a link nor an open file would keep the first.
        shutil.copyfile(lab.work / "other.tfplan", lab.work / "tfplan")
        terminal.type("yes\n")
        assert terminal.finish() == 0, terminal.text
    assert applied(lab.work) == {"a": "new"}
    assert (lab.work / "tfplan").exists()


def test_a_plan_that_goes_stale_fails_and_is_not_retried(lab: Lab, tool: str, witness: Path) -> None:
    lab.apply(tool, OLD)
    write(lab.work, NEW)
    with at_question(lab, "--learn") as terminal:
        lab.apply(tool, OTHER)
        write(lab.work, NEW)
        terminal.type("yes\n")
        assert terminal.finish() == 1
    assert "Saved plan is stale" in terminal.text
    assert witness.read_text().split() == ["plan", "apply"]
    assert applied(lab.work) == {"a": "other"}


VARIABLES = """
variable "size" { type = number }
variable "shape" { type = object({ name = string, ports = list(number) }) }
"""
SIZED = VARIABLES + data("{ size = var.size, shape = var.shape }")
VALUES = {"size": 3, "shape": {"name": "web", "ports": [80, 443]}}
SIZE, SHAPE, TOKEN = "size=3", 'shape={ name = "web", ports = [80, 443] }', "token=SECRET-tuba"
# No plan stores the token, and only the apply uses it.
EPHEMERAL = {
    "main.tf": SIZED,
    "token.tf": 'variable "token" {\n  type = string\n  ephemeral = true\n}\n'
    + data('"user"', running("printf %s ${var.token} >used"), name="user"),
    "ordinary.tfvars": f"{SIZE}\n{SHAPE}\n",
    "token.tfvars": 'token = "SECRET-tuba"\n',
    "all.tfvars": f'{SIZE}\n{SHAPE}\ntoken = "SECRET-tuba"\n',
}


def test_variables_and_chdir_reach_the_plan_the_apply_and_the_next_plan(lab: Lab, tool: str) -> None:
    files = {"prod/main.tf": SIZED, "prod/prod.tfvars": f"size = 1\n{SHAPE}\n"} | OTHER
    result = approve(lab, files, "--learn", "--", "-chdir=prod", "-var-file", "prod.tfvars", f"-var={SIZE}")
    assert (applied(lab.work / "prod"), applied(lab.work)) == ({"a": VALUES}, {})
    assert "Nothing came back after the apply." in result.stdout


@pytest.mark.parametrize(
    "flags",
    [
        ["-var", TOKEN, "-var", SIZE, "-var", SHAPE],
        ["-var", TOKEN, "-var-file=ordinary.tfvars"],
        ["-var-file=token.tfvars", "-var", SIZE, "-var", SHAPE],
        ["-var-file=all.tfvars"],
        ["-var-file=all.tfvars", "-var=size=1", "-var", SIZE],
    ],
    ids=["all by -var", "by -var beside a file", "by a file beside -var", "all in a file", "overridden"],
)
def test_an_ephemeral_variable_is_given_again(lab: Lab, tool: str, flags: list[str]) -> None:
    result = approve(lab, EPHEMERAL, "--", *flags)
    assert applied(lab.work) == {"a": VALUES, "user": "user"}
    assert (lab.work / "used").read_text() == "SECRET-tuba"
    assert "SECRET-" not in result.stdout + result.stderr


def test_an_ephemeral_variable_with_a_default_is_given_again(lab: Lab, tool: str) -> None:
    files = EPHEMERAL | {"token.tf": EPHEMERAL["token.tf"].replace("type = string", 'default = "none"')}
    approve(lab, files, "--", "-var", TOKEN, "-var-file=ordinary.tfvars")
    assert (lab.work / "used").read_text() == "SECRET-tuba"


def test_target_narrows_the_plan_and_is_refused_for_a_saved_one(lab: Lab, tool: str) -> None:
    files = {"main.tf": data('"new"') + data('"new"', name="b") + data('"new"', name="c")}
    result = approve(lab, files, "--learn", "--", "-target", "terraform_data.a")
    assert "terraform_data.b" not in result.stdout
    assert "nothing was learned: a plan with -target" in result.stderr
    assert applied(lab.work) == {"a": "new"}

    lab.run(tool, "plan", "-input=false", "-out=tfplan")
    assert "no effect on a saved plan" in approve(lab, {}, "tfplan", "--", "-target=terraform_data.b", status=1).stderr
    assert applied(lab.work) == {"a": "new"}


def interrupt(terminal: Terminal, how: str) -> None:
    if how == "Ctrl-C":
        terminal.type(CTRL_C)
    else:
        terminal.process.send_signal(signal.Signals[how])


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM"])
def test_an_interrupt_at_the_question_applies_nothing(lab: Lab, witness: Path, how: str) -> None:
    write(lab.work, NEW)
    with at_question(lab) as terminal:
        interrupt(terminal, how)
        assert terminal.finish() == 1
    assert "interrupted, so nothing was applied" in terminal.text
    assert witness.read_text().split() == ["plan"]


SLOW = {"main.tf": data('"slow"', running(f"touch started; exec sleep {TIMEOUT_SECONDS}"))}
INTERRUPTED_ONCE = ["plan", "apply", "SIGINT", "ended"]


def wait_until_applying(lab: Lab) -> None:
    wait_for("the apply to start", (lab.work / "started").exists)
    assert (lab.work / LOCK).exists()


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGINT", "SIGTERM"])
def test_an_interrupt_on_a_terminal_reaches_the_apply_once(lab: Lab, witness: Path, how: str) -> None:
    write(lab.work, SLOW)
    with at_question(lab, "--learn") as terminal:
        terminal.type("yes\n")
        wait_until_applying(lab)
        interrupt(terminal, how)
        assert terminal.finish() == 1
    assert "Interrupt received" in terminal.text
    assert witness.read_text().split() == INTERRUPTED_ONCE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_an_interrupt_in_a_job_reaches_the_apply_once(lab: Lab, witness: Path, number: int) -> None:
    write(lab.work, SLOW)
    command = ["tfsift", "apply", "--auto-approve", "--learn"]
    with subprocess.Popen(command, cwd=lab.work, env=lab.env, stdin=subprocess.DEVNULL, start_new_session=True) as job:
        try:
            wait_until_applying(lab)
        finally:
            job.send_signal(number)
        assert job.wait(TIMEOUT_SECONDS) == 1
    assert witness.read_text().split() == INTERRUPTED_ONCE
    assert leftovers(lab) == []


def test_a_failed_apply_exits_1_and_teaches_nothing(lab: Lab, witness: Path) -> None:
    result = approve(lab, {"main.tf": data('"new"', running("exit 7"))}, "--learn", status=1)
    assert "exit status 7" in result.stderr
    assert "the apply failed" in result.stderr
    assert witness.read_text().split() == ["plan", "apply"]


def test_a_failure_to_learn_is_a_warning(lab: Lab, tool: str) -> None:
    breaks_the_next_plan = running("echo oops >broken.tf")
    result = approve(lab, {"main.tf": data('"new"', breaks_the_next_plan)}, "--learn")
    assert "warning: the apply succeeded, but nothing was learned: the next plan failed" in result.stderr
    assert applied(lab.work) == {"a": "new"}
    assert not (lab.work / ".tfsift.learned.toml").exists()
