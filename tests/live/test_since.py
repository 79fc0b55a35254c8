"""`--since --detailed-exitcode` as the gate before an apply, on plans made by real Terraform and OpenTofu."""

import json
from dataclasses import dataclass

import pytest

from lab import PROVIDERS, Lab, Result, write

SECRET = "SECRET-"
RULES = """
[[rule]]
resource = "terraform_data"
path = "input.route"
order = "ignore"
key = ["name"]
reason = "routes are looked up by name"
"""
IGNORE_OUTPUT = '[[rule]]\nresource = "terraform_data"\npath = "output"\nignore = true\n'


def data(name: str, value: str, rest: str = "") -> str:
    return f'resource "terraform_data" "{name}" {{\n  input = {value}\n  {rest}\n}}\n'


def app(size: int, zone: str = "a") -> str:
    return data("app", json.dumps({"size": size, "zone": zone}))


def routes(*names: str, edited: str = "") -> str:
    return data("routes", json.dumps({"route": [{"name": it, "port": 8443 if it == edited else 80} for it in names]}))


def password(value: str) -> str:
    return data("password", f'sensitive("{SECRET}{value}")')


DATABASE = data("database", '"rows"')


@dataclass(frozen=True)
class Stack:
    lab: Lab
    tool: str

    def apply(self, text: str) -> None:
        self.lab.apply(self.tool, {"main.tf": text})

    def plan(self, name: str, text: str, *flags: str) -> None:
        """Saves NAME.tfplan and NAME.json."""
        write(self.lab.work, {"main.tf": text})
        self.lab.attempt(self.tool, "plan", "-input=false", f"-out={name}.tfplan", *flags)
        write(self.lab.work, {f"{name}.json": self.lab.run(self.tool, "show", "-json", f"{name}.tfplan")})

    def since(self, status: int, old: str, *arguments: str) -> Result:
        result = self.lab.attempt("tfsift", "--detailed-exitcode", "--since", old, *arguments)
        assert result.status == status, result.stdout + result.stderr
        assert SECRET not in result.stdout + result.stderr
        return result

    def gate(self, status: int, old: str, new: str) -> str:
        self.plan("old", old)
        self.plan("new", new)
        return self.since(status, "old.json", "new.json").stdout


@pytest.fixture(params=["terraform", "tofu"])
def stack(request: pytest.FixtureRequest, lab: Lab) -> Stack:
    lab.env["TFSIFT_TERRAFORM"] = request.param
    write(lab.work, {".tfsift.toml": RULES})
    return Stack(lab, request.param)


def test_the_same_plan_again_passes(stack: Stack) -> None:
    stack.apply(app(1) + password("one") + DATABASE)
    again = app(2) + password("two") + data("added", "1")
    assert "terraform_data" not in stack.gate(0, again, again)
    assert stack.lab.attempt("tfsift", "--detailed-exitcode", "new.json").status == 2


def test_added_noise_passes(stack: Stack) -> None:
    stack.apply(app(1) + routes("a", "b", "c"))
    # The reorder is proven, but that `output` is recomputed is only likely noise.
    report = stack.gate(2, app(2) + routes("a", "b", "c"), app(2) + routes("c", "a", "b"))
    assert "terraform_data.routes is updated (likely noise)" in report
    stack.since(0, "old.json", "new.json", "--trust", "likely")
    write(stack.lab.work, {".tfsift.toml": RULES + IGNORE_OUTPUT})
    assert "terraform_data" not in stack.since(0, "old.json", "new.json").stdout
    stack.since(2, "old.json", "new.json", "--no-config")


def test_noise_around_an_approved_edit_passes_and_another_edit_does_not(stack: Stack) -> None:
    stack.apply(routes("a", "b", "c"))
    stack.gate(0, routes("a", "b", "c", edited="b"), routes("b", "c", "a", edited="b"))
    # The edit is at the approved index, and in another route.
    assert '"c"' in stack.gate(2, routes("a", "b", "c", edited="b"), routes("a", "c", "b", edited="c"))


def test_another_secret_is_stopped_and_never_printed(stack: Stack) -> None:
    stack.apply(password("one"))
    assert "terraform_data.password" in stack.gate(2, password("two"), password("six"))
    for flags in ["--full"], *(["--format", form] for form in ("markdown", "json", "atlantis")):
        assert "terraform_data.password" in stack.since(2, "old.json", "new.json", *flags).stdout
    # Read apart, the two look the same.
    assert stack.lab.run("tfsift", "old.json") == stack.lab.run("tfsift", "new.json")


def test_an_added_destroy_is_stopped(stack: Stack) -> None:
    stack.apply(app(1) + DATABASE)
    report = stack.gate(2, app(2) + DATABASE, app(2))
    assert "terraform_data.database will be destroyed" in report
    assert "terraform_data.app" not in report


def test_an_update_that_becomes_a_replacement_is_stopped(stack: Stack) -> None:
    stack.apply(app(1))
    stack.plan("old", app(2))
    stack.plan("new", app(2), "-replace=terraform_data.app")
    assert "will be replaced" in stack.since(2, "old.json", "new.json").stdout


def test_doing_less_passes_and_names_what_is_gone(stack: Stack) -> None:
    stack.apply(app(1) + DATABASE)
    report = stack.gate(0, app(2, zone="b"), app(2) + DATABASE)
    assert "terraform_data.database" in report
    assert "zone" in report
    stack.since(2, "new.json", "old.json")


def test_a_value_that_a_partial_apply_made_known_passes(stack: Stack) -> None:
    def named_after_a_pet(size: int) -> str:
        return (
            PROVIDERS + 'resource "random_pet" "a" {}\n' + data("app", f"{{ name = random_pet.a.id, size = {size} }}")
        )

    stack.apply(PROVIDERS + data("app", '{ name = "first", size = 1 }'))
    stack.plan("old", named_after_a_pet(2))
    stack.lab.run(stack.tool, "apply", "-input=false", "-auto-approve", "-target=random_pet.a")
    stack.plan("new", named_after_a_pet(2))
    assert "(known after apply: random_pet.a.id)" in stack.lab.run("tfsift", "old.json")
    assert "(known after apply" not in stack.lab.run("tfsift", "new.json")
    stack.since(0, "old.json", "new.json")
    (stack.lab.work / "old.tfplan").unlink()
    assert "--same-source" in stack.since(2, "old.json", "new.json").stdout
    stack.since(0, "old.json", "new.json", "--same-source")
    stack.plan("new", named_after_a_pet(3))
    stack.since(2, "old.json", "new.json", "--same-source")


def test_either_plan_may_be_binary_or_json_and_the_new_one_made_now(stack: Stack) -> None:
    stack.apply(app(1))
    stack.plan("old", app(2))
    for size, status in (2, 0), (3, 2):
        stack.plan("new", app(size))
        pairs = [(old, new) for old in ("old.tfplan", "old.json") for new in ("new.tfplan", "new.json", "--plan")]
        assert len({stack.since(status, old, new).stdout for old, new in pairs}) == 1


def test_the_old_plan_is_read_before_the_new_one_takes_its_file(stack: Stack) -> None:
    stack.apply(app(1))
    stack.plan("old", app(2))
    write(stack.lab.work, {"main.tf": app(3)})
    stack.since(2, "old.tfplan", "--plan", "--", "-out=old.tfplan")


def test_folders_are_compared_stack_by_stack(stack: Stack) -> None:
    stack.apply(app(1))
    for size in 2, 3:
        stack.plan(f"size{size}", app(size))

    def folder(name: str, **sizes: int) -> str:
        plans = {env: (stack.lab.work / f"size{size}.json").read_text() for env, size in sizes.items()}
        write(stack.lab.work, {f"{name}/{env}/plan.json": text for env, text in plans.items()})
        return name

    approved = folder("approved", prod=2, test=3)
    stack.since(0, approved, folder("same", prod=2, test=3))
    stack.since(0, approved, folder("fewer", test=3))
    assert "prod" in stack.since(2, approved, folder("crossed", prod=3, test=3)).stdout
    assert "extra" in stack.since(2, approved, folder("more", prod=2, test=3, extra=2)).stdout
    stack.since(2, folder("only-test", test=3), folder("only-prod", prod=3))


def test_an_old_plan_that_is_missing_unreadable_or_failed_passes_nothing(stack: Stack) -> None:
    stack.apply(app(1))
    failing = "lifecycle {\nprecondition {\ncondition = path.module == 1\nerror_message = path.module\n}\n}"
    stack.plan("failed", app(2) + data("bad", "1", failing))
    stack.plan("new", app(2))
    work = stack.lab.work
    write(work, {"empty": "", "cut.json": (work / "new.json").read_text()[:-20]})
    (work / "cut.tfplan").write_bytes((work / "new.tfplan").read_bytes()[:-20])
    (work / "folder").mkdir()
    for old in (
        "missing",
        "empty",
        "cut.json",
        "cut.tfplan",
        "folder",
        "terraform.tfstate",
        "failed.json",
        "failed.tfplan",
    ):
        result = stack.since(1, old, "new.json")
        assert result.stderr.splitlines()[-1].startswith(f"tfsift: --since {old}")
        assert result.stdout == ""
    stack.since(1, "new.json", "failed.json")
