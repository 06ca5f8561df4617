"""`serve`."""

import os
from typing import Annotated

import typer

from evidence.cli.console import location
from evidence.cli.options import Db, option, switch


def serve(
    port: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, max=65535, help="The port; 0 for any free one.")
    ] = 8421,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 for the whole network.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        option("allow_host", "NAME", "Another name by which visitors reach it. Repeatable."),
    ] = None,
    token: Annotated[
        bool, switch("token", "Make up a password for this run, and print it.")
    ] = False,
    read_only: Annotated[
        bool, switch("read-only", "Show the ledger, and allow no change.")
    ] = False,
    max_upload: Annotated[
        int, typer.Option(metavar="MB", min=1, max=1000, help="The largest file to take.")
    ] = 20,
    open_browser: Annotated[bool, switch("open", "Open the pages in your browser.")] = False,
    db: Db = None,
) -> None:
    """Read and add to the ledger in a browser.

    Only this computer can reach the pages, unless --host or --allow-host says otherwise. They
    then need a password: set EVIDENCE_PASSWORD, or add --token.

    \b
    Example:
      evidence serve --open
    """
    import secrets
    import threading
    import webbrowser

    from evidence.web.server import Server
    from evidence.web.settings import Settings, is_loopback

    settings = Settings(
        db=location(db),
        host=host,
        port=port,
        names=tuple(allow_host or ()),
        # Never an option's value, which other users could read in the list of processes.
        password=secrets.token_urlsafe(15) if token else os.environ.get("EVIDENCE_PASSWORD"),
        read_only=read_only,
        upload_megabytes=max_upload,
    )
    server = Server(settings)
    typer.echo(f"The ledger is at {server.url}{' (read-only)' * read_only}. Ctrl+C stops it.")
    if token:
        typer.echo(f"Password: {settings.password}")
    if not is_loopback(host):
        typer.echo("The connection is not encrypted: use it only on a network that you trust.")
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()


COMMANDS = (serve,)
