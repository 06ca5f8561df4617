"""The command line: thin commands over `Ledger`.

Modules here import NumPy, SQLAlchemy and the ledger only inside functions, to keep `--help` quick.
"""

import gc
import signal
import sys

from evidence.cli import streams


def main() -> None:
    # A command is short-lived and makes few cycles; collecting would take a third of a big report.
    gc.disable()
    streams.prepare()
    # Like Ctrl+C, so that a command that is told to stop clears away its unfinished files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    from evidence.cli.app import app

    try:
        # Or on Windows, the reason "~20 excluded" would be stored as a user's home folder.
        app(prog_name="evidence", windows_expand_args=False)
    except streams.OutputError as error:
        sys.exit(f"Error: Cannot write the output: {error}. Any change to the ledger was saved.")
    finally:
        gc.freeze()  # spares the collection at exit
