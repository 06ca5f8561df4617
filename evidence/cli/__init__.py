"""The command line: thin commands over `Ledger`.

Modules here import NumPy, SQLAlchemy and the ledger only inside functions, to keep `--help` quick.
"""

import gc
import io
import sys


def main() -> None:
    # A command is short-lived and makes few cycles; collecting would take a third of a big report.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    from evidence.cli.app import app

    try:
        app(prog_name="evidence")
    finally:
        gc.freeze()  # spares the collection at exit
