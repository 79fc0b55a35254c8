"""Where the tests find their material."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests/cases/corpus"
SHARED = ROOT.parent / "shared"
