"""The packs and the built-in table against the shared fact sheets of ordered and unordered lists."""

import csv
import json
from collections import Counter

import pytest

# Rows of the fact sheets that no source supports, so no pack has them.
UNSUPPORTED = {
    ("google_discovery_engine_search_engine", "data_store_ids"),
}
# Of the unordered rows. The evidence for the others leaves them likely noise. Raise it as rules prove more.
LEAST_PROVEN = 248
# The built-in table is opened by a provider's address.
NAMESPACES = {
    **dict.fromkeys(["aws", "awscc", "azurerm", "google", "kubernetes"], "hashicorp"),
    **{name: name for name in ["auth0", "cloudflare", "databricks", "datadog", "fastly", "grafana", "pagerduty"]},
    "github": "integrations",
    "mongodbatlas": "mongodb",
    "oci": "oracle",
    "pingone": "pingidentity",
    "snowflake": "snowflakedb",
    "vsphere": "vmware",
}
# Fields that the conditions of rules read, so that each block has its own value there.
RANKS = ["priority", "order", "rule_sequence"]


def rows_of(sheet):
    return list(csv.DictReader(sheet.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def nested(row, keys, order):
    """A resource that holds, at the row's path, blocks with these keys, or scalars if there are none."""
    value = [
        {"Effect": "Allow", "name": f"n{n}"} | {key: f"/{key}{n}" for key in keys} | dict.fromkeys(RANKS, n)
        if keys
        else f"s{n}"
        for n in order
    ]
    attribute, *names = row["path"].split(".")
    is_document = "inside " in row.get("caveat", row.get("why", ""))
    for depth, name in reversed(list(enumerate(names))):
        value = {name: value, "Effect": "Allow"}
        value = value if is_document and depth == 0 and attribute != "container_definitions" else [value]
    return {attribute: json.dumps(value) if is_document else value}


def provider_address(row):
    name = row["resource"].split("_")[0]
    return f"registry.terraform.io/{NAMESPACES[name]}/{name}"


def judge(tfsift, rows, keys):
    """Each row's name, and the verdict on its list when reordered."""
    assert rows
    entries = [
        {
            "address": f"{row['resource']}.row{at}",
            "mode": "managed",
            "type": row["resource"],
            "provider_name": provider_address(row),
            "change": {
                "actions": ["update"],
                "before": nested(row, keys(row), [1, 2, 3]),
                "after": nested(row, keys(row), [1, 3, 2]),
            },
        }
        for at, row in enumerate(rows)
    ]
    verdicts = tfsift.verdicts(json.dumps({"resource_changes": entries}))
    judged = zip(rows, entries, strict=True)
    return [(f"{row['resource']} {row['path']}", verdicts[entry["address"]]) for row, entry in judged]


def test_unordered_rows_are_not_real_and_most_are_proven(tfsift, shared):
    rows = [row for row in rows_of(shared / "facts/unordered.tsv") if (row["resource"], row["path"]) not in UNSUPPORTED]
    judged = judge(tfsift, rows, lambda row: [key for key in row["key"].split(",") if key])
    print(Counter(verdict for _, verdict in judged))
    assert [name for name, verdict in judged if verdict == "real"] == []
    assert sum(verdict == "noise" for _, verdict in judged) >= LEAST_PROVEN


@pytest.mark.parametrize("keys", [["name"], []], ids=["blocks", "scalars"])
def test_ordered_rows_are_real(tfsift, shared, keys):
    judged = judge(tfsift, rows_of(shared / "facts/ordered.tsv"), lambda _: keys)
    print(Counter(verdict for _, verdict in judged))
    assert [(name, verdict) for name, verdict in judged if verdict != "real"] == []
