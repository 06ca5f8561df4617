"""`demo`."""

from typing import Annotated

from evidence.cli.console import emit, location
from evidence.cli.options import Json, option


def demo(
    db: Annotated[
        str | None, option("db", "PATH", "Where to build it; evidence-demo.db unless given.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Build a sample ledger of published studies, and report on it.

    Your own ledger is never touched.

    \b
    Example:
      evidence demo
    """
    from evidence.ledger import Ledger

    emit(Ledger.demo(location(db)), as_json)


COMMANDS = (demo,)
