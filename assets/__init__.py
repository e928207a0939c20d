"""Data and pretrained runs that ship with the package. CREDITS.md names their sources."""

from pathlib import Path

FOLDER = Path(__file__).parent
