"""Applies, edits, plans and pipes with real Terraform, OpenTofu and Terragrunt."""

import json
import shlex
import shutil
from dataclasses import dataclass, field

import pytest

from lab import PROVIDERS, Files, Lab, write
from terraform_text import check_against, plan_lines

each_tool = pytest.mark.parametrize("tool", ["terraform", "tofu"])
SECRET = "SECRET-"
NO_CHANGES = "No changes. Your infrastructure matches the configuration."


@dataclass(frozen=True)
class Case:
    name: str
    before: str
    after: str
    files: Files = field(default_factory=dict)
    flags: tuple[str, ...] = ()  # for `plan`
    sifted: bool = False  # we show less than they do, by design
    shows: tuple[str, ...] = ()
    hides: tuple[str, ...] = ()


def data(value: str, name: str = "a", rest: str = "") -> str:
    return f'resource "terraform_data" "{name}" {{\n  input = {value}\n  {rest}\n}}\n'


def edit(name: str, before: str, after: str) -> Case:
    return Case(name, data(before), data(after))


def routes(*names: str, edited: str = "") -> str:
    items = [{"name": name, "port": 8443 if name == edited else 80, "path": f"/to-{name}"} for name in names]
    return data(json.dumps({"route": items}))


def trigger(value: str, rest: str = "") -> str:
    return PROVIDERS + f'resource "null_resource" "a" {{\n  triggers = {{ version = "{value}" }}\n  {rest}\n}}\n'


def pet(length: int) -> str:
    return PROVIDERS + f'resource "random_pet" "a" {{ length = {length} }}\n' + data("random_pet.a.id")


def module(**sizes: int) -> str:
    return f'module "app" {{\n  source = "./app"\n  for_each = {json.dumps(sizes)}\n  size = each.value\n}}\n'


def secret(value: str) -> str:
    return (
        f'variable "token" {{\n  default = "{SECRET}{value}"\n  sensitive = true\n}}\n'
        'output "token" {\n  value = var.token\n  sensitive = true\n}\n'
    ) + data(f'{{ token = var.token, url = "https://${{var.token}}@db", label = "{value[:3]}" }}')


KEPT = data('"kept"', "kept")
APP = {"app/main.tf": 'variable "size" {}\n' + data("{ size = var.size }")}
FORGET = "removed {\n  from = terraform_data.a\n  lifecycle { destroy = false }\n}\n"
MOVE = "moved {\n  from = terraform_data.a\n  to = terraform_data.b\n}\n"
IMPORT = """
import {
  to = random_integer.a
  id = "15,1,50"
}
resource "random_integer" "a" {
  min = 1
  max = 50
}
"""

CASES = [
    Case("create", KEPT, KEPT + data('{ name = "web", ports = [80, 443], on = true, nested = { ratio = 0.25 } }')),
    Case("delete", KEPT + data('{ name = "web", ports = [80, 443] }'), KEPT),
    edit("update a string", '"old"', '"new"'),
    edit(
        "update a map",
        '{ same = "s", gone = "g", size = 1, on = true }',
        '{ same = "s", come = "c", size = 2, on = false }',
    ),
    edit("update a type", '"one"', '["two", 3]'),
    edit("update a large number", "9007199254740992", "9007199254740993"),
    edit("update a list of scalars", '["alpha", "beta", "gamma"]', '["alpha", "delta", "gamma", "omega"]'),
    edit("update a multi-line string", r'"one\ntwo\nthree\nfour\n"', r'"one\nsecond\nthree\nfour\nfive\n"'),
    edit(
        "update a JSON string",
        'jsonencode({ limits = { cpu = 1, disk = "small" }, gone = true })',
        'jsonencode({ limits = { cpu = 2, disk = "small" }, come = ["x1"] })',
    ),
    Case("replace", trigger("v1"), trigger("v2"), shows=("-/+ resource", "# forces replacement")),
    Case(
        "replace, creating first",
        trigger("v1", "lifecycle { create_before_destroy = true }"),
        trigger("v2", "lifecycle { create_before_destroy = true }"),
        shows=("+/- resource", "# forces replacement"),
    ),
    Case("replace on request", KEPT, KEPT, flags=("-replace=terraform_data.kept",)),
    Case("replace, with a dependant", pet(2), pet(3)),
    Case("move", data('"same"'), data('"same"', "b") + MOVE),
    Case("move and update", data('"old"'), data('"new"', "b") + MOVE, shows=("moved from terraform_data.a",)),
    Case("import", PROVIDERS, PROVIDERS + IMPORT),
    Case("forget", KEPT + data('"left"'), KEPT + FORGET),
    Case(
        "outputs only",
        'output "edited" { value = { size = 1 } }\noutput "gone" { value = "bye" }\n',
        'output "edited" { value = { size = 2 } }\noutput "come" { value = ["hello"] }\n',
    ),
    Case("modules", module(blue=1, green=2), module(blue=5, red=7), APP),
    Case("destroy everything", KEPT + module(blue=1), KEPT + module(blue=1), APP, flags=("-destroy",)),
    Case("empty plan", KEPT, KEPT, shows=(NO_CHANGES,)),
    Case(
        "reorder objects",
        routes("ant", "bee", "cat"),
        routes("cat", "ant", "bee"),
        sifted=True,
        shows=("Likely noise: terraform_data.a", "reordered"),
        hides=("/to-",),
    ),
    Case(
        "reorder objects and edit one",
        routes("ant", "bee", "cat"),
        routes("cat", "ant", "bee", edited="bee"),
        sifted=True,
        shows=('"bee"', "80 -> 8443"),
        hides=("/to-",),
    ),
    Case(
        "insert an object",
        routes("ant", "bee", "cat"),
        routes("dog", "ant", "bee", "cat"),
        sifted=True,
        shows=("/to-dog",),
        hides=("/to-ant", "/to-bee", "/to-cat"),
    ),
    Case("create a secret", KEPT, KEPT + secret("first-token")),
    Case("update a secret", secret("first-token"), secret("second-token"), shows=("(sensitive value)",)),
    # The provider copies `input` to `output` without its marks, and they print the copy.
    Case("delete a secret", KEPT + secret("first-token"), KEPT, sifted=True, shows=("(sensitive value)", '"fir"')),
]


def plan(lab: Lab, tool: str, case: Case) -> str:
    """Leaves the plan in tfplan, and returns the tool's own report."""
    lab.apply(tool, {"main.tf": case.before, **case.files})
    write(lab.work, {"main.tf": case.after})
    return lab.run(tool, "plan", "-input=false", "-no-color", "-out=tfplan", *case.flags)


def pipe(lab: Lab, producer: str, *arguments: str) -> str:
    return lab.run("bash", "-o", "pipefail", "-c", f"{producer} | tfsift {shlex.join(arguments)}")


@each_tool
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_edit(tool: str, case: Case, lab: Lab) -> None:
    theirs = plan(lab, tool, case)
    show = f"{tool} show -json tfplan"
    ours = pipe(lab, show)

    assert plan_lines(ours) == plan_lines(theirs)
    assert (NO_CHANGES in ours) == (NO_CHANGES in theirs)
    if not case.sifted:
        check_against(theirs, ours, is_short=True)
        check_against(theirs, pipe(lab, show, "--full"))
    for text in case.shows:
        assert text in ours
    for text in case.hides:
        assert text in theirs
        assert text not in ours

    if SECRET in case.before + case.after:
        assert SECRET in lab.run(*show.split())
        formats = [("--format", name) for name in ("text", "markdown", "json", "atlantis")]
        for arguments in [*formats, ("explain",), ("suggest",)]:
            output = pipe(lab, show, *arguments)
            assert SECRET not in output


@pytest.mark.parametrize(
    ("tool", "arguments", "alone"),
    [("terraform", (), False), ("tofu", ("--terraform", "tofu"), False), ("tofu", (), True)],
    ids=["terraform", "tofu, with --terraform", "tofu, with no terraform on PATH"],
)
def test_binary_plan(tool: str, arguments: tuple[str, ...], alone: bool, lab: Lab) -> None:
    theirs = plan(lab, tool, Case("", pet(2), pet(3)))
    piped = pipe(lab, f"{tool} show -json tfplan")
    assert plan_lines(piped) == plan_lines(theirs)
    (lab.bin / tool).symlink_to(str(shutil.which(tool)))
    env = {"PATH": str(lab.bin)} if alone else {}
    assert lab.run("tfsift", *arguments, "tfplan", env=env) == piped


ENCRYPTION = """
terraform {
  encryption {
    key_provider "pbkdf2" "key" { passphrase = "a passphrase for this test" }
    method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
    plan { method = method.aes_gcm.method }
    state { method = method.aes_gcm.method }
  }
}
"""


def test_encrypted_plan(lab: Lab) -> None:
    plan(lab, "tofu", Case("", ENCRYPTION + data('"old"'), ENCRYPTION + data('"new"')))
    assert "encrypted_data" in json.loads((lab.work / "tfplan").read_text())
    piped = pipe(lab, "tofu show -json tfplan")
    assert '"old" -> "new"' in piped
    assert lab.run("tfsift", "tfplan") == piped
    # The encrypted state beside it is no plan.
    assert lab.run("tfsift", ".") == piped
    refused = lab.attempt("bash", "-c", "tfsift <tfplan")
    assert refused.status == 1
    assert "an encrypted plan" in refused.stderr


@each_tool
def test_folder_with_a_binary_plan_and_another_zip(tool: str, lab: Lab) -> None:
    plan(lab, tool, edit("", '"old"', '"new"'))
    shutil.make_archive(str(lab.work / "lambda"), "zip", lab.work, "main.tf")
    piped = pipe(lab, f"{tool} show -json tfplan")
    assert '"old" -> "new"' in piped
    assert lab.run("tfsift", "--terraform", tool, ".") == piped


@each_tool
def test_terragrunts_folder_and_stream(tool: str, lab: Lab) -> None:
    # Before, after, and the row of the table: add, change, destroy, likely, noise and result.
    stacks = {
        "app": (data('"old"'), data('"new"') + data('"more"', "b"), "1 1 0 0 0 changes"),
        "net/edge": (routes("ant", "bee"), routes("bee", "ant"), "0 0 0 1 0 likely noise"),
        "net/legacy": (KEPT + data('"gone"'), KEPT, "0 0 1 0 0 changes"),
        "quiet": (KEPT, KEPT, "0 0 0 0 0 no changes"),
    }
    total = ["Plan: 1 to add, 2 to change, 1 to destroy."]
    run_all = ["terragrunt", "run", "--all", "--non-interactive", "--tf-path", tool]
    for name, (before, _, _) in stacks.items():
        state = json.dumps(str(lab.root / "state" / name / "terraform.tfstate"))
        backend = f'terraform {{\n  backend "local" {{ path = {state} }}\n}}\n'
        write(lab.work / name, {"terragrunt.hcl": "", "backend.tf": backend, "main.tf": before})
    lab.run(*run_all, "--", "apply")
    write(lab.work, {f"{name}/main.tf": after for name, (_, after, _) in stacks.items()})
    lab.run(*run_all, "--json-out-dir", str(lab.root / "json"), "--out-dir", str(lab.root / "plans"), "--", "plan")

    folder = lab.run("tfsift", str(lab.root / "json"))
    assert plan_lines(folder) == total
    rows = [" ".join(line.split()) for line in folder.splitlines()]
    for name, (_, _, row) in stacks.items():
        assert f"# {name} {row}" in rows

    stream = pipe(lab, shlex.join([*run_all, "--out-dir", str(lab.root / "plans"), "--", "show", "-json"]))
    assert plan_lines(stream) == total
    for report in (folder, stream):
        for text in ('"old" -> "new"', '"more"', '"gone"', "Likely noise: terraform_data.a"):
            assert text in report
