"""The corpus through the binary: in every format, without the packs, with a schema, and with suggested rules."""

import json
import re

import pytest

from places import CORPUS

CASES = sorted(path.parent.name for path in CORPUS.glob("*/plan.json"))
PRINTERS = [
    *(["--format", name] for name in ("text", "markdown", "json", "atlantis")),
    ["explain"],
    ["suggest"],
    ["comment", "--dry-run", "--forge", "gitea", "--api-url", "http://127.0.0.1:1/api/v1"],
]

each_case = pytest.mark.parametrize("case", CASES)


def read(case, name):
    return (CORPUS / case / name).read_text(encoding="utf-8")


def renamed(text):
    """With types that no pack knows."""
    return re.sub(r"\b(aws|google|kubernetes|databricks|nobl9|statsig)_", r"other\1_", text)


# Only a pack knows what the API of container definitions takes for empty.
NEEDLES = [
    case
    for case in CASES
    if json.loads(read(case, "expect.json"))["family"] == "needle"
    and "container_definitions" not in read(case, "plan.json")
]


@each_case
def test_no_format_holds_a_secret(tfsift, case):
    for printer in PRINTERS:
        ran = tfsift.run(read(case, "plan.json"), *printer)
        assert ran.stdout, ran
        assert "SECRET-" not in ran.stdout + ran.stderr, printer


@each_case
def test_without_packs_nothing_real_is_noise(tfsift, case):
    expect = json.loads(renamed(read(case, "expect.json")))
    allowed = ["real", "likely"] if expect["family"] == "trap" else ["real"]
    verdicts = tfsift.verdicts(renamed(read(case, "plan.json")))
    real = {address: verdicts[address] for address, truth in expect["resources"].items() if truth == "real"}
    assert {address: verdict for address, verdict in real.items() if verdict not in allowed} == {}


@pytest.mark.parametrize("case", NEEDLES)
def test_without_packs_an_edit_prints_alone(tfsift, case):
    expect = json.loads(renamed(read(case, "expect.json")))
    text = tfsift.run(renamed(read(case, "plan.json"))).stdout
    changes = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    assert [word for word in expect["must_show"] if word not in text] == [], text
    assert [word for word in expect["must_hide"] if word in changes] == [], text


@each_case
def test_the_schema_changes_no_truth(tfsift, case):
    truths = json.loads(read(case, "expect.json"))["resources"]
    verdicts = tfsift.verdicts(read(case, "plan.json"), "--schema", CORPUS / "stand-in-schema.json")
    reported_real = [address for address in truths if verdicts[address] == "real"]
    assert reported_real == [address for address, truth in truths.items() if truth == "real"]


@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("acme-")])
def test_suggested_rules_prove_the_likely_noise(tfsift, case, tmp_path):
    plan, rules = read(case, "plan.json"), tmp_path / "suggested.toml"
    rules.write_text(tfsift.run(plan, "suggest").stdout, encoding="utf-8")
    wanted = {address: verdict.replace("likely", "noise") for address, verdict in tfsift.verdicts(plan).items()}
    assert tfsift.verdicts(plan, "--config", rules) == wanted
