"""The folders that ship with the package: `encodings` and `data`."""

from pathlib import Path


def folder(name: str) -> Path:
    """A wheel holds the folder inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name
