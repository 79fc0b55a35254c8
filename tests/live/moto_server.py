"""Starts moto, a mock of AWS, on loopback, and points the real aws provider at it."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from gitea import open_url, wait_for

PROVIDER = """
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  region                      = "eu-west-1"
  access_key                  = "dummy"
  secret_key                  = "dummy"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  endpoints {
    iam = "%(url)s"
    sts = "%(url)s"
  }
  default_tags { tags = var.tags }
}
"""


@contextlib.contextmanager
def start_moto(home: Path) -> Iterator[str]:
    """Yields the provider's configuration, which takes its default tags from `var.tags`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = ["moto_server", "--host", "127.0.0.1", "--port", str(port)]
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
    with (home / "moto.log").open("w") as log, subprocess.Popen(command, env=env, stdout=log, stderr=log) as server:
        try:
            wait_for("moto to start", lambda: open_url(f"{url}/moto-api/", timeout=5).close() or True)
            yield PROVIDER % {"url": url}
        finally:
            server.kill()
