"""A mock of Terraform's http backend on loopback, which keeps a plan waiting once it has the lock."""

import contextlib
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lab import TIMEOUT_SECONDS

BACKEND = """
terraform {
  backend "http" {
    address        = "%(url)s"
    lock_address   = "%(url)s"
    unlock_address = "%(url)s"
  }
}
"""


class StateServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.backend = BACKEND % {"url": f"http://127.0.0.1:{self.server_port}/state"}
        self.is_locked = False
        self.has_waiting_plan = threading.Event()
        self.may_answer = threading.Event()


class Handler(BaseHTTPRequestHandler):
    server: StateServer

    def do_GET(self) -> None:
        if self.server.is_locked:
            self.server.has_waiting_plan.set()
            self.server.may_answer.wait(TIMEOUT_SECONDS)
        self.answer(404)

    def do_LOCK(self) -> None:
        self.server.is_locked = True
        self.answer(200)

    def do_UNLOCK(self) -> None:
        self.server.is_locked = False
        self.answer(200)

    def answer(self, status: int) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def start_state_server() -> Iterator[StateServer]:
    with StateServer() as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.may_answer.set()
            server.shutdown()
