"""`--deny` on plans made by real Terraform and OpenTofu, and by the real aws provider against moto, a mock of AWS."""

import re

import pytest

from lab import Lab, write

each_tool = pytest.mark.parametrize("tool", ["terraform", "tofu"])

TWO = 'resource "terraform_data" "a" { count = 2 }\n'
FORGET = "removed {\n  from = terraform_data.a\n  lifecycle { destroy = false }\n}\n"

AWS = """
variable "tags" { default = {} }
variable "is_protected" { default = true }
variable "key" { default = "id" }
variable "image" { default = "web:1" }
variable "groups" { default = 1 }

resource "aws_dynamodb_table" "orders" {
  name                        = "orders"
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = var.key
  deletion_protection_enabled = var.is_protected
  attribute {
    name = var.key
    type = "S"
  }
}

resource "aws_ecs_task_definition" "web" {
  family                = "web"
  container_definitions = jsonencode([{ name = "web", image = var.image, memory = 128 }])
}

resource "aws_iam_group" "readers" {
  count = var.groups
  name  = "readers"
}
"""


@each_tool
def test_destroys_and_replacements_are_denied_unless_allowed(lab: Lab, tool: str) -> None:
    def status(text: str, *arguments: str) -> int:
        write(lab.work, {"main.tf": text})
        return lab.attempt("tfsift", "--terraform", tool, "--deny", "destroy", "--plan", *arguments).status

    lab.apply(tool, {"main.tf": TWO})
    replace = ["--", "-replace=terraform_data.a[0]"]
    assert status(TWO) == 0
    assert status(TWO, "--", "-destroy") == 3
    assert status(TWO, "--detailed-exitcode", *replace) == 3
    assert status(TWO, "--allow", "terraform_data.a[1]", *replace) == 3
    assert status(TWO, "--allow", "terraform_data.a[0]", *replace) == 0
    assert status(TWO, "--allow", "terraform_data.*", "--detailed-exitcode", *replace) == 2
    assert status(FORGET, "--detailed-exitcode") == 2
    # This plan destroys both, and then fails.
    assert status('output "bad" { value = tonumber(path.module) }\n') == 1


@each_tool
def test_an_approved_destroy_is_still_denied(lab: Lab, tool: str) -> None:
    lab.apply(tool, {"main.tf": TWO})
    lab.run(tool, "plan", "-input=false", "-destroy", "-out=tfplan")
    result = lab.attempt("tfsift", "--deny", "destroy", "--since", "tfplan", "--detailed-exitcode", "tfplan")
    assert result.status == 3
    assert "terraform_data.a[1]" in result.stdout


@each_tool
def test_data_loss_is_told_from_other_destroys(lab: Lab, tool: str, aws_provider: str) -> None:
    def denials(variable: str, address: str) -> set[str]:
        lab.run(tool, "plan", "-input=false", "-out=tfplan", "-var", variable)
        write(lab.work, {"plan.json": lab.run(tool, "show", "-json", "tfplan")})
        results = {kind: lab.attempt("tfsift", "--deny", kind, "plan.json") for kind in ("destroy", "data-loss")}
        for kind, result in results.items():
            assert result.status in (0, 3), result.stderr
            assert address in result.stdout
            lab.run("tfsift", "--deny", kind, "--allow", address, "plan.json")
        return {kind for kind, result in results.items() if result.status == 3}

    # Sends every service to the mock.
    lab.env["AWS_ENDPOINT_URL"] = re.findall(r"http://127\.0\.0\.1:\d+", aws_provider)[0]
    lab.apply(tool, {"provider.tf": aws_provider, "main.tf": AWS})
    assert denials("key=order_id", "aws_dynamodb_table.orders") == {"destroy", "data-loss"}
    assert denials("is_protected=false", "aws_dynamodb_table.orders") == {"data-loss"}
    assert denials("groups=0", "aws_iam_group.readers[0]") == {"destroy"}
    assert denials("image=web:2", "aws_ecs_task_definition.web") == set()
    assert "must be replaced" in lab.run(tool, "show", "-no-color", "tfplan")
