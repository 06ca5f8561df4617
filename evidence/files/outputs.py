"""The one way in which exports, figures and documents reach the disk."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from evidence.errors import InputError


def save(files: Mapping[Path, bytes], *, overwrite: bool, folder: Path | None = None) -> None:
    """Write all these files whole, or leave everything as it was. Never over a ledger.

    A file that is replaced keeps its permissions, and a link to it stays a link. `folder` is made
    if one of the files is in it.
    """
    try:
        with ExitStack() as tidy, ExitStack() as undo:
            for path in files:
                _refuse_taken(path, overwrite)
            drafts = {}
            for path, content in files.items():
                if path.parent == folder and not path.parent.is_dir():
                    path.parent.mkdir()
                    undo.callback(shutil.rmtree, path.parent, ignore_errors=True)
                drafts[path] = _draft(_target(path), content, tidy)
            for count, (path, draft) in enumerate(drafts.items(), 1):
                target = _target(path)
                if not (overwrite and target.exists()):
                    target.touch(exist_ok=False)  # fails if another has taken the name meanwhile
                    undo.callback(target.unlink)
                elif count < len(drafts):  # kept until the last file is in place
                    undo.callback(target.replace(_spare(target, tidy)).replace, target)
                draft.replace(target)
            undo.pop_all()
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}.') from None


def _refuse_taken(path: Path, overwrite: bool) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f'"{path}" exists, and is not a file. Choose another name.')
    if not overwrite:
        raise InputError(f'"{path}" exists. Choose another name, or add `overwrite`.')
    with path.open("rb") as file:
        if file.read(6) == b"SQLite":
            raise InputError(f'"{path}" is a database. Choose another name.')


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _draft(target: Path, content: bytes, tidy: ExitStack) -> Path:
    draft = _spare(target, tidy)
    with draft.open("xb") as file:
        if target.exists():
            with suppress(OSError, LookupError, AttributeError):  # not our group, or Windows
                shutil.chown(draft, group=target.stat().st_gid)
            shutil.copymode(target, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    return draft


def _spare(target: Path, tidy: ExitStack) -> Path:
    """An unused name beside the target, which is cleared at the end."""
    spare = target.with_name(f".{uuid.uuid4().hex}.partial")
    tidy.callback(spare.unlink, missing_ok=True)
    return spare
