"""Edits objects on a real Kubernetes API server. An edit must print once, and noise must change nothing there."""

import json
import uuid
from dataclasses import dataclass

import pytest

from command import Tfsift
from kube_server import Cluster
from lab import Lab, write

SECRETS = ("SECRET-", "U0VDUkVU")
DEPLOYMENT_PATH = "/apis/apps/v1/namespaces/{}/deployments/web"

DEPLOYMENT = """
resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        container {
          name  = "app"
          image = local.image
          env {
            name  = "PASSWORD"
            value = sensitive(local.password)
          }
          dynamic "env" {
            for_each = local.env
            content {
              name  = env.value
              value = "on"
            }
          }
        }
      }
    }
  }
}
"""

LIMITS = """
resource "kubernetes_limit_range_v1" "web" {
  metadata {
    name      = "web"
    namespace = local.namespace
  }
  spec {
    limit {
      type = "Pod"
      max  = local.most
    }
  }
}
"""

MANIFEST = """
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = local.namespace }
    spec = {
      selector = { matchLabels = { app = "web" } }
      template = {
        metadata = { labels = { app = "web" } }
        spec     = { containers = local.containers }
      }
    }
  }
}
"""

SECRET_MANIFEST = """
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "web", namespace = local.namespace }
    data       = { password = base64encode(local.password) }
  }
}
"""

RELEASE = """
resource "helm_release" "web" {
  name          = "web"
  namespace     = local.namespace
  chart         = "./chart"
  wait          = false
  values        = concat(local.values, [for text in local.secret_values : sensitive(text)])
  set           = [for each in local.set : { name = each[0], value = each[1] }]
  set_sensitive = [{ name = "token", value = local.token }]
}
"""

# Helm adds the label if it is missing, and the provider then fails for not having planned it.
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/templates/web.yaml": """
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/managed-by: Helm}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: "{{ .Values.image.name }}:{{ .Values.image.tag }}"
          args: ["{{ .Values.region }}", "{{ .Values.tier }}"]
          env:
            - {name: PASSWORD, value: "{{ .Values.password }}"}
            - {name: TOKEN, value: "{{ .Values.token }}"}
""",
}
VALUES = "replicas: 2\nimage:\n  name: shop\n  tag: v1.0\n"
SET = [["region", "north"], ["tier", "gold"]]
APP = {"name": "app", "image": "shop:v1.0", "ports": [{"containerPort": 80, "protocol": "TCP"}]}
PROXY = {"name": "proxy", "image": "relay:v7.0"}


@dataclass(frozen=True)
class Sifted:
    verdicts: list[str]
    text: str


@dataclass
class Stack:
    """One configuration in a namespace of its own. Its edits are changes to its locals."""

    lab: Lab
    cluster: Cluster
    tfsift: Tfsift
    namespace: str

    def create(self, resources, renders=False, **values):
        self.values = {"namespace": self.namespace, **values}
        files = {"main.tf": self.cluster.providers(renders) + resources, **CHART, **self.locals()}
        self.lab.apply("terraform", files)

    def locals(self, **edits):
        return {"locals.tf.json": json.dumps({"locals": self.values | edits})}

    def plan(self, **edits):
        """Plans edits to what was created, and checks every format for secrets."""
        write(self.lab.work, self.locals(**edits))
        self.lab.run("terraform", "plan", "-input=false", "-no-color", "-out=plan")
        plan = self.lab.run("terraform", "show", "-json", "plan")
        formats = [(), ("--full",), ("--format", "markdown"), ("--format", "json"), ("explain",), ("suggest",)]
        runs = [self.tfsift.run(plan, *arguments) for arguments in formats]
        for run in runs:
            assert run.returncode == 0, run.stderr
            assert not any(secret in run.stdout + run.stderr for secret in SECRETS), run.stdout
        print(runs[0].stdout)  # `pytest -rP` shows it, for reading as a reviewer would.
        return Sifted(list(self.tfsift.verdicts(plan).values()), runs[0].stdout)

    def apply(self, path=DEPLOYMENT_PATH):
        """Applies the last plan, and returns the object's spec before and after."""
        before = self.cluster.read(path.format(self.namespace))
        self.lab.run("terraform", "apply", "-input=false", "-no-color", "plan")
        return before["spec"], self.cluster.read(path.format(self.namespace))["spec"]


def containers(spec):
    return spec["template"]["spec"]["containers"]


@pytest.fixture
def stack(lab, cluster, tfsift):
    namespace = f"test-{uuid.uuid4().hex[:8]}"
    cluster.request("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
    return Stack(lab, cluster, tfsift, namespace)


def create_release(stack, renders, secret_values=()):
    stack.create(RELEASE, renders, values=[VALUES], secret_values=secret_values, set=SET, token="SECRET-first")


def test_a_deployment(stack):
    stack.create(DEPLOYMENT, image="shop:v1.0", password="SECRET-one", env=["ALPHA", "BETA"])

    edited = stack.plan(image="shop:v2.0", password="SECRET-two", env=["NEW", "ALPHA", "BETA"])
    assert edited.verdicts == ["real"]
    assert [edited.text.count(word) for word in ("v2.0", "NEW", "PASSWORD", "ALPHA")] == [1, 1, 1, 0], edited.text

    reordered = stack.plan(env=["BETA", "ALPHA"])
    assert reordered.verdicts in (["noise"], ["likely"]), reordered.text
    before, after = stack.apply()
    # The server keeps the new order, so the pods restart, and the report must say so.
    assert before != after
    assert "restart" in reordered.text
    for spec in (before, after):
        containers(spec)[0]["env"].sort(key=lambda variable: variable["name"])
    assert before == after


def test_a_quantity(stack):
    path = "/api/v1/namespaces/{}/limitranges/web"
    stack.create(LIMITS, most={"cpu": "500m", "memory": "1Gi"})

    assert stack.plan(most={"cpu": "0.5", "memory": "1024Mi"}).verdicts == ["noise"]
    before, after = stack.apply(path)
    assert before == after

    assert stack.plan(most={"cpu": "500m", "memory": "1G"}).verdicts == ["real"]
    before, after = stack.apply(path)
    assert before != after


def test_a_manifest(stack):
    stack.create(MANIFEST, containers=[APP])

    edited = stack.plan(containers=[APP | {"image": "shop:v2.0"}])
    assert edited.verdicts == ["real"]
    assert [edited.text.count(word) for word in ("v2.0", "Deployment")] == [1, 1], edited.text

    inserted = stack.plan(containers=[PROXY, APP])
    assert [inserted.text.count(word) for word in ("relay:v7.0", "shop:v1.0")] == [1, 0], inserted.text
    before, after = stack.apply()
    assert containers(after)[1:] == containers(before)

    assert stack.plan(containers=[APP, PROXY]).verdicts == ["real"]


def test_a_respelled_quantity_in_a_manifest_shows_as_it_fails_to_apply(stack):
    def limited(memory):
        return [APP | {"resources": {"limits": {"memory": memory}}}]

    stack.create(MANIFEST, containers=limited("1Gi"))

    assert stack.plan(containers=limited("1024Mi")).verdicts == ["real"]
    assert "inconsistent result" in stack.lab.attempt("terraform", "apply", "-no-color", "plan").stderr


def test_a_secret_in_a_manifest(stack):
    stack.create(SECRET_MANIFEST, password="SECRET-one")
    assert stack.plan(password="SECRET-two").verdicts == ["real"]


def test_an_edit_to_a_release(stack):
    create_release(stack, renders=True)

    edited = stack.plan(values=[VALUES.replace("v1.0", "v2.0")])
    assert edited.verdicts == ["real"]
    # Once as the value, and once as what the chart makes of it.
    assert [edited.text.count(word) for word in ('"v2.0"', "shop:v2.0")] == [1, 1], edited.text
    _, after = stack.apply()
    assert containers(after)[0]["image"] == "shop:v2.0"


@pytest.mark.parametrize("renders", [False, True])
def test_noise_in_a_release(stack, renders):
    create_release(stack, renders)
    split = ["replicas: 1\nimage: {name: shop}\n", "# overrides\nimage: {tag: v1.0}\nreplicas: 2\n"]

    assert stack.plan(values=split[::-1]).verdicts == ["real"]

    sifted = stack.plan(values=split, set=SET[::-1])
    assert sifted.verdicts in (["noise"], ["likely"]), sifted.text
    before, after = stack.apply()
    assert before == after


def test_secrets_in_a_release(stack):
    create_release(stack, renders=True, secret_values=["password: SECRET-one\n"])

    sifted = stack.plan(secret_values=["password: SECRET-two\n"], token="SECRET-second")
    assert sifted.verdicts == ["real"]
    assert [sifted.text.count(name) for name in ("password", "PASSWORD", "TOKEN")] == [1, 1, 1], sifted.text
