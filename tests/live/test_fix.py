"""`tfsift fix` with real Terraform and OpenTofu: what it cures, and how else it can end."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gitea import wait_for
from lab import Lab, both_tools, check, write

JOURNAL = ".tfsift-fix.jsonl"

# Stands for Terraform, and runs some Python in place of one plan.
WRAPPER = """#!%(python)s
import os, pathlib, subprocess, sys, time
log = pathlib.Path(%(log)r)
real = [%(tool)r, *sys.argv[1:]]
if "plan" in sys.argv:
    log.write_text(log.read_text() + "plan\\n")
    if log.read_text().count("plan") == %(number)d:
        %(action)s
os.execv(real[0], real)
"""


def queue(name: str) -> str:
    return f'resource "terraform_data" "{name}" {{\n  input = "queue-orders"\n}}\n'


def sources(lab: Lab) -> dict[Path, bytes]:
    """All but Terraform's own files."""
    paths = [path for path in lab.work.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in paths if "terraform" not in str(path.relative_to(lab.work))}


@pytest.fixture
def renamed(lab: Lab) -> dict[Path, bytes]:
    lab.apply("terraform", {"main.tf": queue("old")})
    write(lab.work, {"main.tf": queue("new")})
    return sources(lab)


def in_place_of_plan(lab: Lab, number: int, action: str) -> Path:
    log, program = lab.root / "plans", lab.root / "wrapper"
    log.write_text("")
    values = {"python": sys.executable, "log": str(log), "tool": shutil.which("terraform")}
    program.write_text(WRAPPER % {**values, "number": number, "action": action})
    program.chmod(0o755)
    lab.env["TFSIFT_TERRAFORM"] = str(program)
    return log


@both_tools
def test_a_duration_is_spelled_as_vault_does(lab: Lab, vault, tool: str) -> None:
    main = f"""resource "vault_mount" "pki" {{
  path = "pki-{tool}"
  type = "pki"
}}

resource "vault_pki_secret_backend_role" "web" {{
  backend             = vault_mount.pki.path
  name                = "web"  # ours
  not_before_duration = "120s" # for slow clocks
}}
"""
    lab.apply(tool, {"provider.tf": vault.provider, "main.tf": main})
    (lab.work / "main.tf").chmod(0o640)
    assert lab.attempt(tool, "plan", "-detailed-exitcode").status == 2
    check(lab.attempt("tfsift", "--terraform", tool, "fix"), 0, "# Cured", "plans no changes")
    assert "No changes" in lab.run(tool, "plan", "-no-color")
    lab.run(tool, "fmt", "-check", "main.tf")
    assert (lab.work / "main.tf").stat().st_mode & 0o777 == 0o640


def test_the_patch_of_a_dry_run_applies(lab: Lab, renamed) -> None:
    patch = lab.run("tfsift", "fix", "--dry-run")
    assert sources(lab) == renamed
    write(lab.root, {"patch": patch})
    lab.run("git", "apply", "../patch")
    assert "0 to destroy" in lab.run("terraform", "plan", "-no-color")


@both_tools
def test_a_rename_is_cured_with_what_follows_from_it(lab: Lab, tool: str) -> None:
    user = 'resource "terraform_data" "user" { triggers_replace = terraform_data.%s.id }\n'
    output = 'output "id" { value = terraform_data.%s.id }\n'
    lab.apply(tool, {"main.tf": queue("old") + user % "old" + output % "old"})
    write(lab.work, {"main.tf": queue("new") + user % "new" + output % "new"})
    check(lab.attempt("tfsift", "--terraform", tool, "fix"), 0, "only records moves")
    assert "0 to add, 0 to change, 0 to destroy" in lab.run(tool, "plan", "-no-color")


def test_a_rename_in_a_module_is_cured_there_and_other_callers_are_named(lab: Lab) -> None:
    inner = 'variable "keys" {}\nresource "terraform_data" "%s" {\n'
    inner += 'for_each = toset(var.keys)\ninput = "q-${each.key}"\n}\n'
    call = 'module "m" {\nsource = "../../queues"\nkeys = %s\n}\n'
    idle = 'module "idle" {\nsource = "../../queues"\ncount = 0\nkeys = []\n}\n'
    write(lab.work, {"queues/main.tf": inner % "old", "envs/dev/main.tf": call % '["x"]' + idle})
    write(lab.work, {"envs/prod/main.tf": call % '["y", "z"]'})
    for stack in "dev", "prod":
        lab.run("terraform", f"-chdir=envs/{stack}", "init")
        lab.run("terraform", f"-chdir=envs/{stack}", "apply", "-auto-approve")
    write(lab.work, {"queues/main.tf": inner % "new"})
    result = lab.attempt("tfsift", "fix", "--", "-chdir=envs/dev")
    check(result, 0, "+++ b/queues/main.tf", "Not checked: module.idle", "in envs/prod/main.tf")
    assert "0 to destroy" in lab.run("terraform", "-chdir=envs/prod", "plan", "-no-color")


@pytest.mark.parametrize("keys", ["var.all", '["ann", "bob"]'])
def test_keys_are_moved_only_with_no_sign_of_another_deployment(lab: Lab, keys: str) -> None:
    block = 'variable "all" { default = ["ann", "bob"] }\nresource "terraform_data" "db" {\n%s\n}\n'
    lab.apply("terraform", {"main.tf": block % "count = 2\ninput = var.all[count.index]"})
    write(lab.work, {"main.tf": block % f"for_each = toset({keys})\ninput = each.key"})
    before, refusal = sources(lab), "those keys may mean other objects"
    check(lab.attempt("tfsift", "fix", env={"TF_VAR_other": "1"}), 0, refusal)
    lab.run("terraform", "workspace", "new", "prod")
    lab.run("terraform", "workspace", "select", "default")
    check(lab.attempt("tfsift", "fix"), 0, refusal)
    assert sources(lab) == before
    lab.run("terraform", "workspace", "delete", "prod")
    check(lab.attempt("tfsift", "fix"), 0, "only records moves")


def test_a_renamed_module_gets_one_block_for_all_keys(lab: Lab) -> None:
    call = 'module "%s" {\nsource = "./m"\nfor_each = toset(["x", "y"])\nkey = each.key\n}\n'
    inner = 'variable "key" {}\nresource "terraform_data" "q" { input = "q-${var.key}" }\n'
    lab.apply("terraform", {"main.tf": call % "old", "m/main.tf": inner})
    write(lab.work, {"main.tf": call % "new"})
    lab.run("terraform", "get")
    check(lab.attempt("tfsift", "fix"), 0, "only records moves")
    moved = "\nmoved {\n  from = module.old\n  to   = module.new\n}\n"
    assert (lab.work / "main.tf").read_text() == call % "new" + moved


def test_a_link_is_not_edited(lab: Lab, renamed) -> None:
    (lab.work / "main.tf").rename(lab.work / "shared.txt")
    (lab.work / "main.tf").symlink_to("shared.txt")
    check(lab.attempt("tfsift", "fix"), 0, "a link leads to the file")
    assert (lab.work / "main.tf").is_symlink()
    assert (lab.work / "shared.txt").read_text() == queue("new")


@pytest.mark.parametrize("flag", ["-target=a.b", "-refresh=false", "-destroy", "-out=tfplan"])
def test_a_plan_that_proves_less_is_refused(lab: Lab, flag: str) -> None:
    name = flag.partition("=")[0]
    check(lab.attempt("tfsift", "fix", "--", flag), 1, name)
    check(lab.attempt("tfsift", "fix", env={"TF_CLI_ARGS_plan": flag}), 1, name)


def test_a_saved_plan_is_refused(lab: Lab) -> None:
    check(lab.attempt("tfsift", "fix", "tfplan"), 1, "takes no PLAN")


def test_a_failing_second_plan_leaves_the_files(lab: Lab, renamed) -> None:
    in_place_of_plan(lab, 2, "sys.exit(1)")
    check(lab.attempt("tfsift", "fix"), 1, "the plan then failed", "every file is as it was")
    assert sources(lab) == renamed


EDIT = "status = subprocess.call(real); open('main.tf', 'a').write('# mine\\n'); sys.exit(status)"


def test_a_file_that_changed_since_the_plan_is_refused(lab: Lab, renamed) -> None:
    in_place_of_plan(lab, 1, EDIT)
    check(lab.attempt("tfsift", "fix"), 1, "main.tf has changed since it was planned")
    assert sources(lab) == {lab.work / "main.tf": (queue("new") + "# mine\n").encode()}


def test_an_edit_during_the_check_is_not_lost(lab: Lab, renamed) -> None:
    in_place_of_plan(lab, 2, EDIT)
    check(lab.attempt("tfsift", "fix"), 1, "was edited meanwhile")
    assert (lab.work / "main.tf").read_text().endswith("# mine\n")
    assert [path.read_text() for path in lab.work.glob("main.tf.*.orig")] == [queue("new")]


def stop_during_the_check(lab: Lab, number: int) -> int:
    log = in_place_of_plan(lab, 2, "time.sleep(60)")
    with subprocess.Popen(["tfsift", "fix"], cwd=lab.work, env=lab.env, stdin=subprocess.DEVNULL) as job:
        try:
            wait_for("the second plan", lambda: log.read_text().count("plan") == 2)
            assert "moved" in (lab.work / "main.tf").read_text()
            check(lab.attempt("tfsift", "fix"), 1, "another `tfsift fix` is running")
        finally:
            os.kill(job.pid, number)
    return job.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_the_files(lab: Lab, renamed, number: int) -> None:
    assert stop_during_the_check(lab, number) == 1
    assert sources(lab) == renamed


def test_the_run_after_a_crash_puts_the_files_back(lab: Lab, renamed) -> None:
    stop_during_the_check(lab, signal.SIGKILL)
    assert (lab.work / JOURNAL).exists()
    check(lab.attempt("tfsift", "fix", "--dry-run"), 1, "was cut off")
    in_place_of_plan(lab, 1, "sys.exit(1)")
    check(lab.attempt("tfsift", "fix"), 1, "putting back")
    assert sources(lab) == renamed


def test_the_advice_on_a_timestamp_works(lab: Lab, aws_provider: str) -> None:
    main = """resource "aws_iam_user" "app" {
  name = "app"
  tags = { Deployed = timestamp(), Team = "shop" }
%s
}
"""
    lab.apply("terraform", {"provider.tf": aws_provider + 'variable "tags" { default = {} }\n', "main.tf": main % ""})
    advice = lab.run("tfsift", "suggest", "--plan")
    assert "aws_iam_user.app (main.tf:3)" in advice
    [lifecycle] = [line.lstrip("# ") for line in advice.splitlines() if "ignore_changes" in line]
    assert lifecycle == 'lifecycle { ignore_changes = [tags["Deployed"]] }'
    write(lab.work, {"main.tf": main % lifecycle})
    assert "No changes" in lab.run("terraform", "plan", "-no-color")
