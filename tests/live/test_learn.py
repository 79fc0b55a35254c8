"""Learns from real applies, against a real Vault and a real Kubernetes API server."""

import json
import tomllib
import uuid
from dataclasses import dataclass

import pytest

from lab import Lab, Result, both_tools, check, write
from remote import Remote

LEARNED = ".tfsift.learned.toml"
NOT_STUCK = "did not stick"

# Vault answers a duration in seconds.
PKI_ROLE = """
resource "vault_mount" "pki" {
  path = local.name
  type = "pki"
}

resource "vault_pki_secret_backend_role" "web" {
  backend = vault_mount.pki.path
  name    = "web"
  ttl     = local.ttl
}
"""

# A token role has no such setting, and Vault drops it without an error.
TOKEN_ROLE = """
resource "vault_token_auth_backend_role" "short" {
  role_name     = local.name
  token_max_ttl = 900
}
"""

# The provider reads an empty block back as none.
DEPLOYMENT = """
resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata { name = local.name }
  spec {
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        affinity {%s}
        container {
          name  = "app"
          image = "shop:v1.0"
        }
      }
    }
  }
}
"""

APART = """
pod_anti_affinity {
  required_during_scheduling_ignored_during_execution { topology_key = "rack" }
}
"""

# The server drops the timeout, as `session_affinity` is left at "None".
SERVICE = """
resource "kubernetes_service_v1" "web" {
  metadata { name = local.name }
  spec {
    port { port = 80 }
    session_affinity_config {
      client_ip { timeout_seconds = 60 }
    }
  }
}
"""


@dataclass
class Stack:
    """One configuration, whose objects have a name of their own. Its edits are changes to its locals."""

    lab: Lab
    tool: str
    name: str

    def create(self, configuration: str, **values: str) -> None:
        self.edit(**values)
        self.lab.apply(self.tool, {"main.tf": configuration})

    def edit(self, **values: str) -> None:
        write(self.lab.work, {"locals.tf.json": json.dumps({"locals": {"name": self.name, **values}})})

    def apply_and_learn(self) -> str:
        """Gives what it says it learned."""
        result = self.lab.attempt("tfsift", "apply", "--auto-approve", "--learn")
        assert result.status == 0, result.stdout + result.stderr
        assert "warning" not in result.stderr
        return result.stdout.partition("Apply complete!")[2]

    def plan(self, name: str = "plan") -> None:
        self.lab.run(self.tool, "plan", "-input=false", f"-out={name}")
        write(self.lab.work, {f"{name}.json": self.lab.run(self.tool, "show", "-json", name)})

    def sift(self, *flags: str) -> Result:
        """Of the last plan. The status is 0 if it is all noise, and 2 if not."""
        return self.lab.attempt("tfsift", "--detailed-exitcode", *flags, "plan.json")

    def learned(self) -> str:
        return (self.lab.work / LEARNED).read_text()


@pytest.fixture
def tool():
    return "terraform"


@pytest.fixture
def stack(lab, tool):
    lab.env["TFSIFT_TERRAFORM"] = tool
    return Stack(lab, tool, f"test-{uuid.uuid4().hex[:8]}")


@both_tools
def test_a_spelling_in_vault_is_learned_and_an_edit_to_it_shows(stack, vault):
    def ttl():
        return vault.request("GET", f"{stack.name}/roles/web")["data"]["ttl"]

    stack.create(vault.provider + PKI_ROLE, ttl="1h")
    assert 'ttl = "1h" is read back as "3600" (noise' in stack.apply_and_learn()
    assert ttl() == 3600
    learned = stack.learned()
    [row] = tomllib.loads(learned)["rule"]
    assert row["reads_back"] == {"sent": "1h", "read": "3600"}
    assert f'"{row["learned"]["provider"]}"' in (stack.lab.work / ".terraform.lock.hcl").read_text()

    stack.plan()
    check(stack.sift(), 0, "the server spells it otherwise")
    check(stack.sift("--no-config"), 2)
    stack.apply_and_learn()
    assert stack.learned() == learned

    stack.edit(ttl="2h")
    stack.plan()
    check(stack.sift("--trust=likely"), 2, '"3600" -> "2h"')

    stack.edit(ttl="7200")
    assert f"Deleted {LEARNED}" in stack.apply_and_learn()
    assert ttl() == 7200
    assert not (stack.lab.work / LEARNED).exists()


def test_a_setting_that_vault_drops_stays_real(stack, vault):
    stack.create(vault.provider + TOKEN_ROLE)
    stack.plan()
    assert NOT_STUCK not in stack.sift().stdout

    assert "Did not stick: vault_token_auth_backend_role.short: token_max_ttl" in stack.apply_and_learn()
    assert "token_max_ttl" not in vault.request("GET", f"auth/token/roles/{stack.name}")["data"]
    stack.plan()
    check(stack.sift("--trust=likely"), 2, "0 -> 900", NOT_STUCK)


def test_an_empty_block_in_kubernetes_is_learned_and_an_edit_to_it_shows(stack, cluster):
    def affinity():
        deployment = cluster.read(f"/apis/apps/v1/namespaces/default/deployments/{stack.name}")
        return deployment["spec"]["template"]["spec"].get("affinity")

    providers = cluster.providers(renders=False)
    stack.create(providers + DEPLOYMENT % "")
    assert "Learned: kubernetes_deployment_v1.web: spec.template.spec.affinity" in stack.apply_and_learn()
    assert not affinity()
    stack.plan()
    # Some empty blocks switch a feature on, so this one is only likely noise.
    check(stack.sift(), 2)
    check(stack.sift("--trust=likely"), 0, "affinity empty, and not read back")
    check(stack.sift("--trust=likely", "--no-config"), 2)

    write(stack.lab.work, {"main.tf": providers + DEPLOYMENT % APART})
    stack.plan()
    check(stack.sift("--trust=likely"), 2, "pod_anti_affinity", '"rack"')
    assert f"Deleted {LEARNED}" in stack.apply_and_learn()
    assert "podAntiAffinity" in affinity()


def test_a_setting_that_kubernetes_drops_stays_real(stack, cluster):
    stack.edit()
    write(stack.lab.work, {"main.tf": cluster.providers(renders=False) + SERVICE})
    stack.lab.run(stack.tool, "init", "-input=false")
    # An update may send what a create does not.
    assert "apply and learn once more" in stack.apply_and_learn()
    assert not (stack.lab.work / LEARNED).exists()

    assert "Did not stick: kubernetes_service_v1.web: spec.session_affinity_config" in stack.apply_and_learn()
    assert "sessionAffinityConfig" not in cluster.read(f"/api/v1/namespaces/default/services/{stack.name}")["spec"]
    stack.plan()
    check(stack.sift("--trust=likely"), 2, "timeout_seconds = 60", NOT_STUCK)


@both_tools
def test_learn_takes_the_log_of_that_very_apply(stack, vault):
    def learn(log: str) -> Result:
        write(stack.lab.work, {"apply.log": log})
        return stack.lab.attempt("tfsift", "learn", "--applied", "applied", "--apply-log", "apply.log", "plan.json")

    stack.edit(ttl="1h")
    write(stack.lab.work, {"main.tf": vault.provider + PKI_ROLE})
    stack.lab.run(stack.tool, "init", "-input=false")
    of_the_creation = stack.lab.run(stack.tool, "apply", "-json", "-auto-approve")
    of_the_plan = stack.lab.run(stack.tool, "plan", "-json", "-out=applied")
    log = stack.lab.run(stack.tool, "apply", "-json", "applied")
    of_a_failure = stack.lab.attempt(stack.tool, "apply", "-json", "main.tf").stdout
    cut_short = log[: log.rindex("\n", 0, log.index('"type":"apply_complete"')) + 1]
    stack.plan()

    for wrong in ("", of_the_plan, of_the_creation, of_a_failure, cut_short):
        result = learn(wrong)
        assert (result.status, result.stdout) == (1, ""), wrong
        assert "learn" in result.stderr
        assert not (stack.lab.work / LEARNED).exists()
    check(stack.sift(), 2)

    check(learn(log), 0, 'ttl = "1h" is read back as "3600"', f"Wrote {LEARNED}")
    check(stack.sift(), 0)


def test_what_a_branch_learned_hides_nothing_until_the_base_has_it(stack, vault):
    remote = Remote(stack.lab, stack.lab.root / "platform/infra")
    remote.clone("main", stack.lab.work, "--no-single-branch")
    clone = Remote(stack.lab, stack.lab.work)
    stack.create(vault.provider + PKI_ROLE, ttl="1h")
    stack.apply_and_learn()
    stack.plan()
    clone.git("switch", "--create", "change")
    clone.git("add", LEARNED)
    clone.git("commit", "--message=Learn")

    check(stack.sift(), 0)
    check(stack.sift("--base=origin/main", "--trust=likely"), 2, '"3600" -> "1h"', "take effect after the merge")

    remote.commit("main", {LEARNED: stack.learned()})
    clone.git("fetch")
    check(stack.sift("--base=origin/main"), 0, "the server spells it otherwise")
