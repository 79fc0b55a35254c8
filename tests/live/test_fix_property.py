"""Seeded configurations, with the real Kubernetes provider and API server: after `tfsift fix`, each file is either
cured with no other change, or byte for byte as it was. Terraform is the oracle.

Each file has one deployment, whose volumes were applied in one order and are now given in another.
"""

import json
import random
from dataclasses import dataclass, replace
from textwrap import indent

import pytest

from lab import Lab

FILES = 6
ROUNDS = 3
FORMS = ["dynamic", "iterator", "written", "indexed", "mixed"]

DEPLOYMENT = """# %(name)s
resource "kubernetes_deployment_v1" "%(name)s" {
  wait_for_rollout = false
  metadata {
    name = "%(name)s"
  }
  spec {
    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        container {
          name  = "app"          # the only one
          image = "shop:v%(version)d.0.00" # pinned
        }
%(volumes)s
      }
    }
  }
}
"""

SECRET = '  secret {\n    secret_name = "s"\n  }'
WRITTEN = '# about %s\nvolume {\n  name = "v-%s"\n' + SECRET + "\n}"
DYNAMIC = 'dynamic "volume" {\n  for_each = %s\n  content {\n    name = %s\n' + indent(SECRET, "  ") + "\n  }\n}"


@dataclass(frozen=True)
class Case:
    name: str
    form: str
    volumes: list[str]
    version: int = 1
    # An output then lists the volumes, so a cure would change that too.
    is_watched: bool = False
    line_end: str = "\n"

    def blocks(self) -> str:
        items = json.dumps(self.volumes[:-1] if self.form == "mixed" else self.volumes)
        plain = DYNAMIC % (items, '"v-${volume.value}"')
        return {
            "dynamic": plain,
            "iterator": DYNAMIC % (items + "\n  iterator = it", 'format("v-%s", it.value)'),
            "written": "\n\n".join(WRITTEN % (each, each) for each in self.volumes),
            "indexed": plain.replace('"s"', 'try(["s", "s", "s", "s", "s"][volume.key], "other")'),
            "mixed": plain + "\n" + WRITTEN % (self.volumes[-1], self.volumes[-1]),
        }[self.form]

    def text(self) -> bytes:
        volumes = indent(self.blocks(), " " * 8)
        text = DEPLOYMENT % {"name": self.name, "version": self.version, "volumes": volumes}
        if self.is_watched:
            template = f"kubernetes_deployment_v1.{self.name}.spec[0].template[0]"
            names = f'regexall("v-[a-z0-9-]+", jsonencode({template}))'
            text += f'\noutput "{self.name}" {{\n  value = {names}\n}}\n'
        return text.replace("\n", self.line_end).encode()


def write_all(lab: Lab, cases: list[Case]) -> None:
    for case in cases:
        (lab.work / f"{case.name}.tf").write_bytes(case.text())


def planned(lab: Lab) -> tuple[dict, dict]:
    lab.run("terraform", "plan", "-input=false", "-out=tfplan")
    plan = json.loads(lab.run("terraform", "show", "-json", "tfplan"))
    return {entry["name"]: entry["change"] for entry in plan["resource_changes"]}, plan.get("output_changes", {})


def pod(values: dict) -> dict:
    return values["spec"][0]["template"][0]["spec"][0]


def check_cured(lab: Lab, case: Case, change: dict) -> None:
    assert change["actions"] == (["no-op"] if case.version == 1 else ["update"])
    [container] = pod(change["after"])["container"]
    assert container["image"] == f"shop:v{case.version}.0.00"
    container["image"] = "shop:v1.0.00"
    assert change["after"] == change["before"]

    old, new = case.text().split(b"\n"), (lab.work / f"{case.name}.tf").read_bytes().split(b"\n")
    if case.form == "written":
        assert sorted(new) == sorted(old)
    else:
        [(_, edited)] = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
        assert edited.lstrip().startswith(b"for_each")
    lab.run("terraform", "fmt", "-check", f"{case.name}.tf")


def varied(dice: random.Random, case: Case) -> Case:
    volumes, line_end = dice.sample(case.volumes, len(case.volumes)), dice.choice(["\n", "\r\n"])
    return replace(case, form=dice.choice(FORMS), volumes=volumes, version=dice.choice([1, 1, 2]), line_end=line_end)


@pytest.mark.parametrize("seed", range(2))
def test_each_file_is_cured_or_as_it_was(lab: Lab, cluster, seed: int) -> None:
    dice, applied = random.Random(seed), []
    for at in range(FILES):
        volumes = dice.sample(["a", "b10", "b9", "c-1", "d"], dice.randint(2, 5))
        applied.append(Case(f"s{seed}n{at}", "written", sorted(volumes) if at else volumes, is_watched=at == 1))
    write_all(lab, applied)
    lab.apply("terraform", {"providers.tf": cluster.providers(renders=False)})

    cured = left = 0
    for _ in range(ROUNDS):
        cases = [varied(dice, case) for case in applied]
        write_all(lab, cases)
        first, first_outputs = planned(lab)
        said = lab.run("tfsift", "fix")
        second, second_outputs = planned(lab)

        assert second_outputs == first_outputs, said
        for case, stored in zip(cases, applied, strict=True):
            if (lab.work / f"{case.name}.tf").read_bytes() != case.text():
                check_cured(lab, case, second[case.name])
                cured += 1
                continue
            assert second[case.name] == first[case.name], said
            if case.volumes != stored.volumes:
                assert f"Left kubernetes_deployment_v1.{case.name}" in said
                assert case.form != "written" or case.is_watched, said
                left += 1
    assert min(cured, left) >= 3
