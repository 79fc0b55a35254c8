"""Applies deferred IAM policies with the real aws provider against moto, a mock of AWS."""

import json
from pathlib import Path

from lab import Lab, write

EDITED = "aws_iam_policy.edited"
DEFERRED = {
    EDITED: "policy",
    "aws_iam_policy.home": "policy",
    "aws_iam_policy.merged": "policy",
    "aws_iam_role.trust": "assume_role_policy",
    'aws_iam_role_policy.team["blue"]': "policy",
    'aws_iam_role_policy.team["red"]': "policy",
}


def policies(state: dict) -> dict[str, dict]:
    values = {resource["address"]: resource["values"] for resource in state["values"]["root_module"]["resources"]}
    return {address: json.loads(values[address][attribute]) for address, attribute in DEFERRED.items()}


def test_applied_policies_are_the_expected_ones(lab: Lab, aws_provider: str) -> None:
    main = Path(__file__).with_name("policies.tf").read_text()
    lab.apply("terraform", {"provider.tf": aws_provider, "main.tf": main})
    write(lab.work, {"terraform.tfvars": 'tags = { team = "platform" }\nkey_action = "kms:*"\n'})
    lab.run("terraform", "plan", "-input=false", "-out=tfplan")
    text = lab.run("terraform", "show", "-json", "tfplan")
    write(lab.work, {"plan.json": text})
    plan = json.loads(text)
    unknown = {resource["address"]: resource["change"]["after_unknown"] for resource in plan["resource_changes"]}
    assert all(unknown[address][attribute] is True for address, attribute in DEFERRED.items())

    [report] = json.loads(lab.run("tfsift", "--format", "json", "plan.json"))["plans"]
    assert {each["address"]: each["attribute"] for each in report["expected"]} == DEFERRED
    [(address, change)] = [(each["address"], change) for each in report["expected"] for change in each["changes"]]
    assert (address, change["before"], change["after"]) == (EDITED, "kms:Decrypt", "kms:*")
    assert "Keys" in change["path"]
    assert change["path"].endswith(".Action")
    assert '"kms:Decrypt" -> "kms:*"' in lab.run("tfsift", "plan.json")

    lab.run("terraform", "apply", "-input=false", "tfplan")
    expected = policies(plan["prior_state"])
    [keys] = [statement for statement in expected[EDITED]["Statement"] if statement.get("Sid") == "Keys"]
    assert keys["Action"] == change["before"]
    keys["Action"] = change["after"]
    # The provider reads each policy back after writing it.
    assert policies(json.loads(lab.run("terraform", "show", "-json"))) == expected
