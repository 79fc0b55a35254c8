"""`--deny` on plans made by real Terraform and OpenTofu, and by the real aws provider against moto, a mock of AWS."""

import re

import pytest

from lab import Lab, write

each_tool = pytest.mark.parametrize("tool", ["terraform", "tofu"])

TWO = 'resource "terraform_data" "a" { count = 2 }\n'
FORGET = "removed {\n  from = terraform_data.a\n  lifecycle { destroy = false }\n}\n"

AWS = """
variable "tags" { default = {} }
variable "is_edited" { default = false }

resource "aws_dynamodb_table" "rekeyed" {
  name         = "rekeyed"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = var.is_edited ? "order_id" : "id"
  attribute {
    name = var.is_edited ? "order_id" : "id"
    type = "S"
  }
}

resource "aws_dynamodb_table" "unprotected" {
  name                        = "unprotected"
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = "id"
  deletion_protection_enabled = !var.is_edited
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_ecs_task_definition" "web" {
  family                = "web"
  container_definitions = jsonencode([{ name = "web", image = var.is_edited ? "web:2" : "web:1", memory = 128 }])
}

resource "aws_iam_group" "readers" {
  count = var.is_edited ? 0 : 1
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


def test_data_loss_is_told_from_other_destroys(lab: Lab, aws_provider: str) -> None:
    def denied(kind: str, *flags: str) -> set[str]:
        result = lab.attempt("tfsift", "--deny", kind, *flags, "plan.json")
        addresses = set(re.findall(rf"(?m)^#   (\S+) .*\(--deny {kind}\)$", result.stdout))
        assert result.status == (3 if addresses else 0), result.stderr
        return addresses

    # Sends every service to the mock.
    lab.env["AWS_ENDPOINT_URL"] = re.findall(r"http://127\.0\.0\.1:\d+", aws_provider)[0]
    lab.apply("terraform", {"provider.tf": aws_provider, "main.tf": AWS})
    report = lab.run("terraform", "plan", "-input=false", "-no-color", "-out=tfplan", "-var=is_edited=true")
    assert "aws_ecs_task_definition.web must be replaced" in report
    write(lab.work, {"plan.json": lab.run("terraform", "show", "-json", "tfplan")})
    assert denied("destroy") == {"aws_dynamodb_table.rekeyed", "aws_iam_group.readers[0]"}
    assert denied("data-loss") == {"aws_dynamodb_table.rekeyed", "aws_dynamodb_table.unprotected"}
    assert denied("data-loss", "--allow", "aws_dynamodb_table.*") == set()
