"""`--plan` with real Terraform and OpenTofu."""

import contextlib
import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from gitea import BOT, REPO, wait_for
from lab import TIMEOUT_SECONDS, Files, Lab, Result, write
from pull_request import PullRequest
from state_server import start_state_server

SECRET = "SECRET-tuba-7431"
TOKEN = 'variable "token" {\n  sensitive = true\n}\n'
TFVARS = {"terraform.tfvars": f'token = "{SECRET}"\n'}
EDIT = '"old" -> "new"'


def data(value: str, rest: str = "") -> str:
    return f'resource "terraform_data" "a" {{\n  input = {value}\n  {rest}\n}}\n'


def failing(block: str) -> str:
    condition = 'condition = length(var.token) > 99\nerror_message = "Too short: ${nonsensitive(var.token)}."'
    return f"{block} {{\n{condition}\n}}\n"


OLD = {"main.tf": data('"old"')}
NEW = {"main.tf": data('"new"')}
BROKEN = {"main.tf": data('"new" oops')}


@pytest.fixture(params=["terraform", "tofu"])
def tool(request: pytest.FixtureRequest, lab: Lab) -> str:
    (lab.root / "tmp").mkdir()
    lab.env.update(TFSIFT_TERRAFORM=request.param, TMPDIR=str(lab.root / "tmp"))
    return request.param


def files_in(lab: Lab) -> set[Path]:
    return {*lab.work.rglob("*"), *(lab.root / "tmp").rglob("*")}


def plan(lab: Lab, files: Files, *arguments: str, status: int = 0, env: dict[str, str] | None = None) -> Result:
    """Whatever else happens, the report holds no secret, and no file is left but the one that `-out` names."""
    write(lab.work, files)
    before = files_in(lab)
    result = lab.attempt("tfsift", "--plan", *arguments, env=env)
    assert result.status == status, result.stdout + result.stderr
    assert SECRET not in result.stdout
    # Terraform's own text of a failure goes to the log.
    assert status == 1 or SECRET not in result.stderr
    assert {path.name for path in files_in(lab) - before} <= {"kept.tfplan"}
    return result


def install(lab: Lab, name: str, script: str) -> None:
    write(lab.bin, {name: script})
    (lab.bin / name).chmod(0o755)


def test_reports_an_edit_as_from_a_saved_plan(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    assert "No changes." in plan(lab, OLD, "--detailed-exitcode").stdout
    result = plan(lab, NEW, "--detailed-exitcode", status=2)
    assert EDIT in result.stdout
    assert result.stderr == ""
    lab.run(tool, "plan", "-input=false", "-out=tfplan")
    assert result.stdout == lab.run("tfsift", "tfplan")


def test_terraforms_own_detailed_exitcode_is_no_failure(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    assert EDIT in plan(lab, NEW, "--", "-detailed-exitcode").stdout


def test_a_warning_joins_the_report(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    report = plan(lab, NEW | TFVARS).stdout
    assert "Warning: Value for undeclared variable" in report
    assert EDIT in report


@pytest.mark.parametrize("form", ["text", "markdown", "json", "atlantis"])
def test_a_warning_that_quotes_a_secret_is_masked(lab: Lab, tool: str, form: str) -> None:
    files = {"main.tf": TOKEN + data('"new"') + f'check "token" {{\n{failing("assert")}}}\n'} | TFVARS
    report = plan(lab, files, "--format", form).stdout
    assert "Check block assertion failed" in report
    assert "Too short: (sensitive)." in report


def test_a_failed_precondition_fails_with_its_message(lab: Lab, tool: str) -> None:
    files = {"main.tf": TOKEN + data('"new"', f"lifecycle {{\n{failing('precondition')}}}")} | TFVARS
    report = plan(lab, files, "--detailed-exitcode", status=1).stdout
    assert "Error: Resource precondition failed" in report
    assert "Too short: (sensitive)." in report
    assert "No changes" not in report


def test_a_syntax_error_is_reported_with_its_place(lab: Lab, tool: str) -> None:
    report = plan(lab, BROKEN, status=1).stdout
    assert "Error: Missing newline after argument" in report
    assert "on main.tf line 2" in report


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("terraform.tfvars", f'token = "{SECRET}" oops\n'),
        ("terraform.tfvars", f"token = {SECRET}\n"),
        ("main.tf", f'variable "token" {{ default = "{SECRET}" oops }}\n'),
    ],
    ids=["tfvars", "unquoted", "default"],
)
def test_a_syntax_error_does_not_quote_a_secret_on_its_line(lab: Lab, tool: str, name: str, text: str) -> None:
    assert f"on {name} line 1" in plan(lab, {"main.tf": TOKEN, name: text}, status=1).stdout
    assert SECRET in lab.attempt(tool, "plan", "-input=false", "-json").stdout


def test_a_missing_variable_is_an_error_and_no_prompt(lab: Lab, tool: str) -> None:
    assert "Error: No value for required variable" in plan(lab, {"main.tf": TOKEN}, status=1).stdout


def test_an_unknown_flag_is_reported_in_terraforms_words(lab: Lab, tool: str) -> None:
    assert "flag provided but not defined: -nope" in plan(lab, NEW, "--", "-nope", status=1).stdout


@pytest.mark.parametrize("out", [["-out=kept.tfplan"], ["-out", "kept.tfplan"]], ids=["joined", "apart"])
def test_a_plan_with_out_is_kept_and_can_be_applied(lab: Lab, tool: str, out: list[str]) -> None:
    lab.apply(tool, OLD)
    assert EDIT in plan(lab, NEW, "--", *out).stdout
    lab.run(tool, "apply", "-input=false", "kept.tfplan")
    assert "No changes." in plan(lab, NEW, "--detailed-exitcode", "--", *out).stdout


def test_an_older_plan_is_not_read_when_this_one_fails(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    assert EDIT in plan(lab, NEW, "--", "-out=kept.tfplan").stdout
    report = plan(lab, BROKEN, "--", "-out=kept.tfplan", status=1).stdout
    assert "Error: Missing newline after argument" in report
    assert EDIT not in report


@pytest.mark.parametrize("out", [[], ["-out=kept.tfplan"]], ids=["temporary", "kept"])
def test_chdir_plans_another_directory(lab: Lab, tool: str, out: list[str]) -> None:
    # Only there can `show` find the provider.
    provider = (
        'terraform {\n  required_providers {\n    null = { source = "registry.terraform.io/hashicorp/null" }\n  }\n}\n'
    )
    write(lab.work, {"envs/prod/main.tf": provider + 'resource "null_resource" "there" {}\n'} | BROKEN)
    lab.run(tool, "-chdir=envs/prod", "init", "-input=false")
    assert "null_resource.there will be created" in plan(lab, {}, "--", "-chdir=envs/prod", *out).stdout
    assert (lab.work / "envs/prod/kept.tfplan").exists() == bool(out)


def test_progress_is_shown_on_a_terminal_without_keys_or_ids(lab: Lab, tool: str) -> None:
    lab.apply(tool, {"main.tf": TOKEN + data("1", "for_each = toset([nonsensitive(var.token)])")} | TFVARS)
    screen, terminal = pty.openpty()
    command = ["tfsift", "--plan"]
    with subprocess.Popen(command, cwd=lab.work, env=lab.env, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        report = process.communicate(timeout=TIMEOUT_SECONDS)[0].decode()
    shown = b""
    # Linux ends the reading of a closed terminal with an error.
    with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
        while chunk := stream.read(4096):
            shown += chunk
    lines = [line.strip() for line in shown.decode().split("\r") if line]
    assert lines == ["Planning", "Planning: reading object 1, terraform_data.a", ""]
    assert plan(lab, {}) == Result(0, report, "")


# It is in Terraform's process group, so it hears what Terraform hears.
LISTENER = """#!%(python)s
import signal, subprocess, sys
def note(number, _):
    with open(%(log)r, "a") as log:
        print(signal.Signals(number).name, file=log)
for number in signal.SIGINT, signal.SIGTERM:
    signal.signal(number, note)
sys.exit(subprocess.call([%(tool)r, *sys.argv[1:]]))
"""


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGINT), (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGQUIT)],
    ids=["SIGINT to tfsift", "SIGINT to its group", "SIGTERM to tfsift", "SIGQUIT to its group"],
)
def test_an_interrupt_reaches_terraform_once_and_frees_the_lock(
    lab: Lab, tool: str, send: Callable[[int, int], None], number: int
) -> None:
    heard = lab.root / "heard"
    install(lab, "listener", LISTENER % {"python": sys.executable, "log": str(heard), "tool": tool})
    with start_state_server() as server:
        write(lab.work, NEW | {"backend.tf": server.backend})
        lab.run(tool, "init", "-input=false")
        before = files_in(lab)
        with subprocess.Popen(
            ["tfsift", "--plan", "--terraform", "listener"],
            cwd=lab.work,
            env=lab.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            assert server.has_waiting_plan.wait(TIMEOUT_SECONDS)
            [saved] = files_in(lab) - before
            assert saved.stat().st_mode & 0o077 == 0
            send(process.pid, number)
            # Time for a second signal to arrive, or for tfsift to leave too soon.
            time.sleep(1)
            is_waiting = process.poll() is None
            server.may_answer.set()
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        assert not server.is_locked
    assert is_waiting
    assert heard.read_text().split() == ["SIGINT"]
    assert (process.returncode, stdout) == (1, "")
    assert stderr.endswith("tfsift: the plan was interrupted; plan again\n")
    assert files_in(lab) == before


def test_a_killed_tfsift_leaves_no_lock_and_no_plan(lab: Lab, tool: str) -> None:
    with start_state_server() as server:
        write(lab.work, NEW | {"backend.tf": server.backend})
        lab.run(tool, "init", "-input=false")
        before = files_in(lab)
        with subprocess.Popen(["tfsift", "--plan"], cwd=lab.work, env=lab.env, start_new_session=True) as process:
            assert server.has_waiting_plan.wait(TIMEOUT_SECONDS)
            os.killpg(process.pid, signal.SIGKILL)
        server.may_answer.set()
        wait_for("the lock to be released", lambda: not server.is_locked)
        wait_for("the plan to be deleted", lambda: files_in(lab) == before)


def test_out_in_the_environment_names_the_file_that_is_judged(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    lab.run(tool, "plan", "-input=false", "-destroy", "-out=kept.tfplan")
    env = {"TF_CLI_ARGS_plan": "-out 'kept.tfplan'", "TF_CLI_ARGS": "-input=false"}
    assert EDIT in plan(lab, NEW, "--deny", "destroy", env=env).stdout
    assert EDIT in lab.run(tool, "show", "-no-color", "kept.tfplan")


def test_a_json_stands_only_for_its_own_binary_plan(lab: Lab, tool: str) -> None:
    lab.apply(tool, OLD)
    (lab.work / "plans").mkdir()
    lab.run(tool, "plan", "-input=false", "-out=plans/prod.tfplan")
    write(lab.work, {"plans/prod.json": lab.run(tool, "show", "-json", "plans/prod.tfplan")})
    # The timestamps alone settle it.
    lab.run("tfsift", "--terraform", "absent", "--deny", "destroy", "plans")
    time.sleep(1)
    lab.run(tool, "plan", "-input=false", "-destroy", "-out=plans/prod.tfplan")
    for given in ("plans", "plans/prod.json"):
        result = lab.attempt("tfsift", "--deny", "destroy", given)
        assert result.status == 1
        assert "prod.tfplan beside it" in result.stderr


ENCRYPTION = """
variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = var.passphrase }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.method }
  }
}
"""


def test_a_plan_that_a_variable_encrypts_is_read(lab: Lab) -> None:
    env = {"TF_CLI_ARGS": "-input=false -var=passphrase=sixteen-letters-or-more"}
    report = plan(lab, NEW | {"encryption.tf": ENCRYPTION}, "--terraform", "tofu", env=env).stdout
    assert "terraform_data.a will be created" in report


def test_a_stale_state_outside_the_target_gets_its_cure(lab: Lab) -> None:
    lab.apply("terraform", {"main.tf": data('"old"') + 'resource "terraform_data" "other" {}\n'})
    state = json.loads((lab.work / "terraform.tfstate").read_text())
    state["resources"][-1]["instances"][0]["attributes"]["dropped"] = "by a newer provider"
    write(lab.work, {"terraform.tfstate": json.dumps(state)})
    assert "apply -refresh-only" in plan(lab, {}, "--", "-target=terraform_data.a", status=1).stderr


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"terragrunt.hcl": f'inputs = {{ a = "{SECRET}" c }}\n'}, "terragrunt.hcl line 1"),
        ({"terragrunt.hcl": "", **BROKEN}, "main.tf line 2"),
        ({"terragrunt.hcl": 'dependency "a" { config_path = "../absent" }\n'}, "absent"),
    ],
    ids=["its own file", "its init", "no diagnostic"],
)
def test_an_error_of_terragrunt_is_in_the_report(lab: Lab, files: Files, cause: str) -> None:
    write(lab.work, NEW | files)
    command = ["tfsift", "--plan", "--terraform", "terragrunt", "--format", "atlantis"]
    result = lab.attempt(*command, env={"TG_TF_PATH": "terraform", "TG_NON_INTERACTIVE": "true"})
    assert result.status == 1
    assert cause in result.stdout
    assert SECRET not in result.stdout + result.stderr


def test_a_missing_terraform_gets_one_sentence(lab: Lab, tool: str) -> None:
    del lab.env["TFSIFT_TERRAFORM"]
    bare = {"PATH": str(lab.bin)}
    for flags, words in ([], "neither terraform nor tofu is installed"), (["--terraform", tool], f"cannot run {tool}"):
        result = plan(lab, NEW, *flags, status=1, env=bare)
        [sentence] = result.stderr.splitlines()
        assert words in sentence
        assert result.stdout == ""
    (lab.bin / tool).symlink_to(shutil.which(tool))
    assert "terraform_data.a will be created" in plan(lab, NEW, env=bare).stdout


@pytest.mark.parametrize("flags", [[], ["-out=kept.tfplan"]], ids=["temporary", "kept"])
def test_a_failed_plan_replaces_the_last_green_comment(lab: Lab, tool: str, pr: PullRequest, flags: list[str]) -> None:
    def comment(files: Files, status: int) -> None:
        write(lab.work, files)
        where = ["--forge", "gitea", "--api-url", f"{pr.gitea.url}/api/v1", "--repo", REPO, "--pr", str(pr.number)]
        token = {"TFSIFT_TOKEN": pr.gitea.tokens[BOT]}
        result = lab.attempt("tfsift", "comment", *where, "--plan", "--", *flags, env=token)
        assert result.status == status, result.stdout + result.stderr

    lab.apply(tool, OLD)
    comment(NEW, 0)
    [green] = pr.holds(EDIT)
    comment(BROKEN, 1)
    [red] = pr.holds("Error: Missing newline after argument")
    assert red["id"] == green["id"]
    assert EDIT not in red["body"]
    comment(NEW, 0)
    [mended] = pr.holds(EDIT)
    assert "Missing newline" not in mended["body"]


def with_provider(lab: Lab, tool: str, plugins: Path, source: str, on_schema: str = ":") -> Callable[[], int]:
    """Installs the null provider as `source`. Gives a way to plan, and to count the requests for a schema so far."""
    host, namespace, name = source.split("/")
    [version] = (plugins / "registry.terraform.io/hashicorp/null").iterdir()
    [program] = version.glob("*/terraform-provider-*")
    copy = lab.root / "mirror" / host / namespace / name / version.name / program.parent.name
    copy.mkdir(parents=True)
    (copy / program.name.replace("null", name)).symlink_to(program)
    required = f'terraform {{\n  required_providers {{\n    null = {{ source = "{source}" }}\n  }}\n}}\n'
    write(lab.work, {"main.tf": required + 'resource "null_resource" "a" {}\n'})
    lab.run(tool, "init", "-input=false", f"-plugin-dir={lab.root / 'mirror'}")
    asked = lab.root / "asked"
    asked.touch()
    script = f'#!/bin/sh\nif [ "$1" = providers ]; then echo >>"{asked}"; {on_schema}; fi\nexec {tool} "$@"\n'
    install(lab, "counter", script)
    lab.env.update(TFSIFT_TERRAFORM="counter", XDG_CACHE_HOME=str(lab.root / "cache"))

    def plan_and_count() -> int:
        result = plan(lab, {})
        assert "null_resource.a will be created" in result.stdout
        assert result.stderr == ""
        return len(asked.read_text())

    return plan_and_count


def cached(lab: Lab) -> list[Path]:
    return list(lab.root.glob("cache/tfsift/schemas/*"))


UNLISTED = "example.test/acme/unlisted"


def test_a_missing_schema_is_asked_for_once_for_each_lock_file(lab: Lab, tool: str, plugins: Path) -> None:
    plan_and_count = with_provider(lab, tool, plugins, UNLISTED)
    assert [plan_and_count(), plan_and_count()] == [1, 1]
    [schema] = cached(lab)
    assert UNLISTED in schema.read_text()
    with (lab.work / ".terraform.lock.hcl").open("a") as lock:
        lock.write("# edited\n")
    assert [plan_and_count(), plan_and_count()] == [2, 2]


@pytest.mark.parametrize("damage", ["", '{"provider_schemas": {"exam'], ids=["empty", "cut"])
def test_a_corrupt_cache_is_written_again(lab: Lab, tool: str, plugins: Path, damage: str) -> None:
    plan_and_count = with_provider(lab, tool, plugins, UNLISTED)
    plan_and_count()
    [schema] = cached(lab)
    schema.write_text(damage)
    assert [plan_and_count(), plan_and_count()] == [2, 2]
    assert UNLISTED in schema.read_text()


@pytest.mark.parametrize("answer", ["echo refused >&2; exit 1", "echo nonsense; exit 0"], ids=["fails", "nonsense"])
def test_a_schema_that_cannot_be_had_is_done_without(lab: Lab, tool: str, plugins: Path, answer: str) -> None:
    assert with_provider(lab, tool, plugins, UNLISTED, answer)() == 1
    assert cached(lab) == []


def test_no_schema_is_asked_for_that_the_table_has(lab: Lab, tool: str, plugins: Path) -> None:
    assert with_provider(lab, tool, plugins, "registry.terraform.io/hashicorp/null")() == 0
    assert cached(lab) == []
