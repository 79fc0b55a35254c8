"""Pipes a plan through the tfsift under test."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Tfsift:
    binary: Path

    def run(self, plan, *arguments):
        """Nothing is inherited, so the CI that runs these tests cannot lend them its own forge or token."""
        command = [self.binary, *arguments, *([] if "--config" in arguments else ["--no-config"])]
        return subprocess.run(command, input=plan, env={}, capture_output=True, encoding="utf-8", timeout=60)

    def verdicts(self, plan, *arguments):
        report = json.loads(self.run(plan, "--format", "json", *arguments).stdout)
        return {resource["address"]: resource["verdict"] for resource in report["plans"][0]["resources"]}
