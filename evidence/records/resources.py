"""The folders that sit beside the package in a checkout, and inside it once installed."""

from pathlib import Path


def shipped_folder(name: str) -> Path:
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
