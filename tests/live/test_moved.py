"""Appends what `--format moved` prints to a configuration, and has real Terraform and OpenTofu plan it again."""

import json

import pytest

from lab import PROVIDERS, Lab, write

pytestmark = pytest.mark.parametrize("tool", ["terraform", "tofu"])

# A parent, a child that holds its parent's id, and twins that nothing but their names tells apart.
SERVICE = (
    PROVIDERS
    + """
variable "name" {}
resource "random_pet" "parent" { prefix = var.name }
resource "null_resource" "child" { triggers = { parent = random_pet.parent.id } }
resource "random_id" "twin" {
  count       = 2
  byte_length = 4
}
"""
)

ESTATE = (
    PROVIDERS
    + """
resource "random_pet" "%(resource)s" { prefix = "database" }
resource "null_resource" "%(resource)s_backup" { triggers = { of = random_pet.%(resource)s.id } }
resource "terraform_data" "queue" {
  for_each = { %(key)s = "orders", mail = "letters" }
  input    = each.value
}
module "%(module)s" {
  source = "./service"
  name   = "storefront"
}
resource "null_resource" "%(cache)s" { triggers = { engine = "%(cache)s" } }
"""
)


def planned(lab: Lab, tool: str) -> list[dict]:
    lab.run(tool, "plan", "-input=false", "-no-color", "-out=tfplan")
    text = lab.run(tool, "show", "-json", "tfplan")
    write(lab.work, {"plan.json": text})
    return json.loads(text)["resource_changes"]


def having(action: str, resources: list[dict]) -> set[str]:
    return {resource["address"] for resource in resources if action in resource["change"]["actions"]}


def moves(resources: list[dict]) -> dict[str, str]:
    return {each["previous_address"]: each["address"] for each in resources if "previous_address" in each}


def cure(lab: Lab, tool: str, before: str, after: str) -> tuple[list[dict], str, list[dict]]:
    """The plan without `moved` blocks, the blocks, and the plan with them."""
    lab.apply(tool, {"main.tf": before, "service/main.tf": SERVICE})
    write(lab.work, {"main.tf": after})
    lab.run(tool, "get", "-no-color")
    without = planned(lab, tool)
    blocks = lab.run("tfsift", "--format", "moved", "plan.json")
    write(lab.work, {"main.tf": after + blocks, "blocks/moved.tf": blocks})
    lab.run(tool, "fmt", "-check", "blocks")
    return without, blocks, planned(lab, tool)


def test_only_the_swapped_resource_is_still_destroyed(lab: Lab, tool: str) -> None:
    before = ESTATE % {"resource": "db", "key": "jobs", "module": "web", "cache": "memcached"}
    after = ESTATE % {"resource": "primary", "key": "tasks", "module": "shop", "cache": "redis"}
    without, blocks, cured = cure(lab, tool, before, after)

    assert len(having("delete", without)) == 8
    assert having("delete", cured) == {"null_resource.memcached"}, blocks
    assert having("create", cured) == {"null_resource.redis"}
    assert having("update", cured) == set()
    members = ["random_pet.parent", "null_resource.child", "random_id.twin[0]", "random_id.twin[1]"]
    assert moves(cured) == {
        "random_pet.db": "random_pet.primary",
        "null_resource.db_backup": "null_resource.primary_backup",
        'terraform_data.queue["jobs"]': 'terraform_data.queue["tasks"]',
        **{f"module.web.{member}": f"module.shop.{member}" for member in members},
    }
    assert blocks.count("module.web") == 1, "a whole module is one block"


def test_count_becomes_for_each(lab: Lab, tool: str) -> None:
    names = ["carol", "alice", "bob"]
    head = f'locals {{ names = {json.dumps(names)} }}\nresource "terraform_data" "user" {{\n'
    before = head + "count = length(local.names)\ninput = local.names[count.index]\n}\n"
    after = head + "for_each = toset(local.names)\ninput = each.key\n}\n"
    _, blocks, cured = cure(lab, tool, before, after)

    expected = {f"terraform_data.user[{at}]": f'terraform_data.user["{name}"]' for at, name in enumerate(names)}
    assert moves(cured) == expected, blocks
    assert len(having("no-op", cured)) == len(cured)


def test_keys_that_need_escapes(lab: Lab, tool: str) -> None:
    keys = ['say "hi"', "${var.x}", "%{ if x }", "$${twice}", "back\\slash", "two\nlines", "Zürich 東京 🚀", "a.b[0]"]

    def configuration(suffix: str) -> str:
        values = json.dumps({key + suffix: f"value {at}" for at, key in enumerate(keys)}, ensure_ascii=False)
        write(lab.work, {f"keys{suffix}.json": values})
        each = f'for_each = jsondecode(file("keys{suffix}.json"))'
        return f'resource "terraform_data" "a" {{\n{each}\ninput = each.value\n}}\n'

    _, blocks, cured = cure(lab, tool, configuration(""), configuration("-new"))

    assert len(moves(cured)) == len(keys), blocks
    assert len(having("no-op", cured)) == len(cured)


def test_twins_outside_a_renamed_module_are_not_guessed(lab: Lab, tool: str) -> None:
    def twins(*names: str) -> str:
        return "".join(f'resource "terraform_data" "{name}" {{ input = "same" }}\n' for name in names)

    _, blocks, cured = cure(lab, tool, twins("a", "b"), twins("c", "d"))

    assert moves(cured) == {}, blocks
    assert having("delete", cured) == {"terraform_data.a", "terraform_data.b"}
