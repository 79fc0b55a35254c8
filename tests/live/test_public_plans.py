"""Other projects' plans, from the shared material."""

import json


def faults(tfsift, text):
    plan, ran = json.loads(text), tfsift.run(text, "--format", "json")
    if ran.returncode != int(bool(plan.get("errored"))):
        return [f"exit status {ran.returncode}: {ran.stderr}"]
    entries = plan.get("resource_changes") or []
    acting = {entry["address"] for entry in entries if entry["change"]["actions"] not in (["no-op"], ["open"])}
    return [f"lacks {address}" for address in acting - tfsift.verdicts(text).keys()]


def test_public_plans_are_read_whole(tfsift, shared):
    paths = sorted(shared.glob("public-plans/*/*.json"))
    assert paths
    assert [f"{path.name}: {fault}" for path in paths for fault in faults(tfsift, path.read_text("utf-8"))] == []
