"""Files as people name them."""

import os
from pathlib import Path


def path_of(name: str | os.PathLike[str]) -> Path:
    """The path, with ~ as the home folder. A file such as "~20 excluded.csv" is only a file."""
    path = Path(name)
    if len(path.parts) == 1 and path.name != "~":
        return path
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails for an unknown user)
