"""Seeded refactorings: whatever `--format moved` prints for one, Terraform accepts, and no object goes to a stranger.

Each object is a thing with an owner. A refactoring gives the things other addresses and forms, drops some and adds
others. Every thing also has a secret and a setting that all things share, which say nothing of whose they are.
"""

import json
import random

import pytest

from lab import PROVIDERS, Lab, write

CASES_A_SEED = 12
TENANT = (
    PROVIDERS
    + """
variable "owner" {}
resource "random_password" "secret" {
  length           = 24
  override_special = "!#"
}
resource "terraform_data" "database" { input = { owner = var.owner, tier = "standard" } }
"""
)
FORMS = ["single", "count", "for_each"]


def block(is_module: bool, name: str, form: str, owners: dict[str, str]) -> str:
    """`owners` has the owner of each key."""
    listed = json.dumps(list(owners.values()))
    repeat, owner = {
        "single": ("", f"{listed}[0]"),
        "count": (f"count = {len(owners)}", f"{listed}[count.index]"),
        "for_each": (f"for_each = {json.dumps(owners)}", "each.value"),
    }[form]
    if is_module:
        return f'module "{name}" {{\n{repeat}\nsource = "./tenant"\nowner = {owner}\n}}\n'
    return f'resource "terraform_data" "{name}" {{\n{repeat}\ninput = {{ owner = {owner}, tier = "standard" }}\n}}\n'


def configuration(dice: random.Random, case: int, is_module: bool, owners: list[str]) -> str:
    """Spreads the owners over two of three names, so that a name is often used again in another form."""
    owners, text = dice.sample(owners, len(owners)), ""
    for name in dice.sample("abc", 2):
        form = dice.choice(FORMS)
        count = 1 if form == "single" else dice.randint(1, 2)
        own, owners = owners[:count], owners[count:]
        text += block(is_module, f"{name}{case}", form, dict(zip(dice.sample("pqr", count), own, strict=True)))
    return text


def planned(lab: Lab, main: str) -> tuple[str, list[dict]]:
    write(lab.work, {"main.tf": main})
    lab.run("terraform", "get", "-no-color")
    text = lab.run("terraform", "plan", "-input=false", "-no-color", "-out=tfplan")
    plan = lab.run("terraform", "show", "-json", "tfplan")
    write(lab.work, {"plan.json": plan})
    return text, json.loads(plan)["resource_changes"]


def owner_of(entry: dict, side: str, entries: list[dict]) -> str:
    """A secret is its database's."""
    own = entry["address"] if side == "after" else entry.get("previous_address", entry["address"])
    wanted = own.replace("random_password.secret", "terraform_data.database")
    for other in entries:
        address = other["address"] if side == "after" else other.get("previous_address", other["address"])
        if address == wanted and other["change"][side]:
            return other["change"][side]["input"]["owner"]
    raise AssertionError(f"{own} has no owner")


@pytest.mark.parametrize("seed", range(4))
def test_every_block_is_valid_and_saves_its_object(lab: Lab, seed: int) -> None:
    dice, before, after = random.Random(seed), PROVIDERS, PROVIDERS
    for case in range(CASES_A_SEED):
        owners, is_module = [f"owner-{case}-{at}" for at in range(5)], dice.random() < 0.5
        before += configuration(dice, case, is_module, owners[:4])
        after += configuration(dice, case, is_module, owners[1:])
    lab.apply("terraform", {"main.tf": before, "tenant/main.tf": TENANT})
    _, without = planned(lab, after)
    blocks = lab.run("tfsift", "--format", "moved", "plan.json")
    text, cured = planned(lab, after + blocks)

    assert "Unresolved" not in text, blocks + text
    implied = {each["address"] for each in without if "previous_address" in each}
    moved = [each for each in cured if "previous_address" in each]
    assert implied <= {each["address"] for each in moved}, blocks
    saved = [each for each in moved if each["address"] not in implied]
    assert len(saved) >= blocks.count("moved {") >= 3, blocks
    for each in saved:
        assert each["change"]["actions"] == ["no-op"], (each["address"], blocks)
        assert owner_of(each, "before", cured) == owner_of(each, "after", cured), (each["address"], blocks)
