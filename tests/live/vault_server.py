"""Starts a real Vault on loopback, which keeps everything in memory."""

import contextlib
import json
import os
import subprocess
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gitea import TIMEOUT, open_url, wait_for
from kube_server import HOST, TOKEN, free_ports

# With the host spelt out, OpenTofu takes the same copy as Terraform.
PROVIDER = """
terraform {
  required_providers {
    vault = { source = "registry.terraform.io/hashicorp/vault" }
  }
}

provider "vault" {
  address          = "%(url)s"
  token            = "%(token)s"
  skip_child_token = true
}
"""


@dataclass(frozen=True)
class Vault:
    url: str

    @property
    def provider(self) -> str:
        return PROVIDER % {"url": self.url, "token": TOKEN}

    def request(self, method: str, path: str) -> Any:
        request = urllib.request.Request(f"{self.url}/v1/{path}", headers={"X-Vault-Token": TOKEN}, method=method)
        with open_url(request, timeout=TIMEOUT) as reply:
            return json.load(reply)


@contextlib.contextmanager
def start_vault(home: Path) -> Iterator[Vault]:
    [port] = free_ports(1)
    flags = ["-dev", "-dev-no-store-token", f"-dev-root-token-id={TOKEN}", f"-dev-listen-address={HOST}:{port}"]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "CHECKPOINT_DISABLE": "1"}
    vault = Vault(f"http://{HOST}:{port}")
    with (
        (home / "vault.log").open("w") as log,
        subprocess.Popen(["vault", "server", *flags], cwd=home, env=env, stdout=log, stderr=log) as server,
    ):
        try:
            # A development server mounts this last.
            wait_for("Vault to start", lambda: vault.request("GET", "secret/config"))
            yield vault
        finally:
            server.kill()
