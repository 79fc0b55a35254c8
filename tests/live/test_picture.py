"""The README's picture shows what tfsift prints today."""

import subprocess
import sys
from pathlib import Path

from places import ROOT


def test_the_picture_is_current(binary: Path) -> None:
    drawn = subprocess.check_output([sys.executable, ROOT / "scripts/draw-terminal", binary], text=True)
    kept = (ROOT / "docs/terminal.svg").read_text()
    assert kept == drawn, "run: scripts/draw-terminal target/release/tfsift >docs/terminal.svg"
