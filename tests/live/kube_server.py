"""Starts a real kube-apiserver and its etcd on loopback. No controller runs, so no pod ever starts."""

import contextlib
import http.client
import json
import os
import socket
import ssl
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitea import wait_for

HOST = "127.0.0.1"
TOKEN = "dummy-token"

PROVIDERS = """
provider "kubernetes" {
  %(connection)s
}

provider "helm" {
  kubernetes = {
    %(connection)s
  }
  experiments = { manifest = %(renders)s }
}
"""


@dataclass(frozen=True)
class Cluster:
    port: int
    certificate: Path

    def providers(self, renders: bool) -> str:
        """With `renders`, a Helm release's plan holds the objects that its chart makes."""
        connection = f"""
            host                   = "https://{HOST}:{self.port}"
            token                  = "{TOKEN}"
            cluster_ca_certificate = file({json.dumps(str(self.certificate))})
        """
        return PROVIDERS % {"connection": connection, "renders": json.dumps(renders)}

    def request(self, method: str, path: str, body: Any = None) -> bytes:
        context = ssl.create_default_context(cafile=self.certificate)
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        with contextlib.closing(http.client.HTTPSConnection(HOST, self.port, timeout=10, context=context)) as link:
            link.request(method, path, body and json.dumps(body), headers)
            response = link.getresponse()
            answer = response.read()
        if response.status >= 300:
            raise OSError(f"{method} {path}: {response.status} {answer!r}")
        return answer

    def read(self, path: str) -> Any:
        return json.loads(self.request("GET", path))


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


@contextlib.contextmanager
def serve(home: Path, program: str, flags: dict[str, object]) -> Iterator[None]:
    command = [program, *(f"--{name}={value}" for name, value in flags.items())]
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    with (
        (home / f"{program}.log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log) as server,
    ):
        try:
            yield
        finally:
            server.kill()


@contextlib.contextmanager
def start_cluster(home: Path) -> Iterator[Cluster]:
    port, *etcd_ports = free_ports(3)
    clients, peers = (f"http://{HOST}:{each}" for each in etcd_ports)
    subprocess.run(["openssl", "genrsa", "-out", home / "accounts.key", "2048"], check=True, capture_output=True)
    (home / "tokens.csv").write_text(f"{TOKEN},admin,1,system:masters\n")
    etcd = {
        "data-dir": "etcd",
        "listen-client-urls": clients,
        "advertise-client-urls": clients,
        "listen-peer-urls": peers,
        "initial-advertise-peer-urls": peers,
        "initial-cluster": f"default={peers}",
    }
    api = {
        "etcd-servers": clients,
        "bind-address": HOST,
        "advertise-address": HOST,
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": "certificates",
        "token-auth-file": "tokens.csv",
        "service-cluster-ip-range": "10.0.0.0/24",
        "service-account-issuer": f"https://{HOST}:{port}",
        "service-account-key-file": "accounts.key",
        "service-account-signing-key-file": "accounts.key",
        "disable-admission-plugins": "ServiceAccount",
    }
    cluster = Cluster(port, home / "certificates/apiserver.crt")
    with serve(home, "etcd", etcd), serve(home, "kube-apiserver", api):
        wait_for("kube-apiserver to start", lambda: cluster.request("GET", "/readyz"))
        yield cluster
