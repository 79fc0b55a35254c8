"""The packs against the shared fact sheets of ordered and unordered lists."""

import csv
import json

import pytest

# Rows of the fact sheets that no source supports, so no pack has them.
UNSUPPORTED = {
    ("google_discovery_engine_search_engine", "data_store_ids"),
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


def misjudged(tfsift, rows, wanted, keys):
    """The rows whose list, reordered, gets another verdict."""
    assert rows
    entries = [
        {
            "address": f"{row['resource']}.row{at}",
            "type": row["resource"],
            "change": {
                "actions": ["update"],
                "before": nested(row, keys(row), [1, 2, 3]),
                "after": nested(row, keys(row), [1, 3, 2]),
            },
        }
        for at, row in enumerate(rows)
    ]
    verdicts = tfsift.verdicts(json.dumps({"resource_changes": entries})).values()
    judged = zip(rows, verdicts, strict=True)
    return [f"{row['resource']} {row['path']} is {verdict}" for row, verdict in judged if verdict != wanted]


def test_unordered_rows_are_noise(tfsift, shared):
    rows = [row for row in rows_of(shared / "facts/unordered.tsv") if (row["resource"], row["path"]) not in UNSUPPORTED]
    assert misjudged(tfsift, rows, "noise", lambda row: [key for key in row["key"].split(",") if key]) == []


@pytest.mark.parametrize("keys", [["name"], []], ids=["blocks", "scalars"])
def test_ordered_rows_are_real(tfsift, shared, keys):
    assert misjudged(tfsift, rows_of(shared / "facts/ordered.tsv"), "real", lambda _: keys) == []
