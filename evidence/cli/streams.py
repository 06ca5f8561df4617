"""Standard output and error. What is redirected is UTF-8, and is written whole or fails aloud."""

import io
import os
import sys
from typing import Any


class OutputError(Exception):
    """Standard output could not take what was printed."""


class _Redirected(io.FileIO):
    failed = False

    def write(self, content: Any) -> int:
        if self.failed:  # or the flush at exit would fail again
            return len(content)
        try:
            return super().write(content)
        except OSError as error:
            self.failed = True
            if isinstance(error, BrokenPipeError):  # as with `| head`, which needs no message
                raise
            raise OutputError(error.strerror) from None


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would redirect in a code page that has no τ.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if sys.stdout is None:  # closed, so that every write must fail
        descriptor = os.open(os.devnull, os.O_RDONLY)
    elif not sys.stdout.isatty():
        descriptor = sys.stdout.fileno()
    else:
        return
    # Buffered even under PYTHONUNBUFFERED, where a write that is cut short would pass unnoticed.
    file = io.BufferedWriter(_Redirected(descriptor, "w", closefd=False))
    sys.stdout = io.TextIOWrapper(file, "utf-8", "replace")
