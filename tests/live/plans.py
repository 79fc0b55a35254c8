"""Builds the plans that are posted."""

import json
from typing import Any


def resource(name: str, before: Any, after: Any, kind: str = "terraform_data", attribute: str = "input") -> Any:
    action = "create" if before is None else "delete" if after is None else "update"
    sides = {"before": before and {attribute: before}, "after": after and {attribute: after}}
    return {
        "address": f"{kind}.{name}",
        "mode": "managed",
        "type": kind,
        "name": name,
        "provider_name": "terraform.io/builtin/terraform",
        "change": {"actions": [action], **sides, "after_unknown": {}},
    }


def plan(*resources: Any, errored: bool = False) -> str:
    head = {"format_version": "1.2", "terraform_version": "1.15.5", "errored": errored, "complete": not errored}
    return json.dumps(head | {"applyable": bool(resources), "planned_values": {}, "resource_changes": resources})


def edit(value: str) -> str:
    return plan(resource("app", "old", value))


DOOMED = [f"doomed_{number}" for number in range(40)]


def oversized() -> str:
    """5,000 resources and over 1 MiB of Markdown, with the destroyed ones last."""
    created = [resource(f"new_{number}", None, f"{number} {'é' * 150}") for number in range(5000 - len(DOOMED))]
    return plan(*created, *(resource(name, name, None) for name in DOOMED))
