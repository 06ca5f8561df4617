"""`serve`."""

import os
from collections.abc import Sequence

import typer

from evidence.cli.console import Console
from evidence.errors import InputError


def serve(
    console: Console,
    *,
    port: str = "8421",
    host: str = "127.0.0.1",
    allow_host: Sequence[str] = (),
    token: bool = False,
    read_only: bool = False,
    max_upload: str = "20",
    open: bool = False,
) -> None:
    """Read and add to the ledger in a browser.

    Only this computer can reach the pages, unless `host` or `allow_host` says otherwise. They
    then need a password: set EVIDENCE_PASSWORD, or add `token`.

    port (NUMBER): The port, or 0 for any free one.
    host (ADDRESS): Where to listen, as 0.0.0.0 for the whole network.
    allow_host (NAME): Another name by which visitors reach it.
    token: Make up a password for this run, and print it.
    read_only: Show the ledger, and allow no change.
    max_upload (MB): The largest file to take, up to 1000.
    open: Open the pages in your browser.
    """
    import secrets
    import threading
    import webbrowser

    from evidence.web.server import Server
    from evidence.web.settings import Settings, is_loopback

    settings = Settings(
        db=console.db,
        host=host,
        port=_whole("port", port, 0, 65535),
        names=tuple(allow_host),
        # Never an option's value, which other users could read in the list of processes.
        password=secrets.token_urlsafe(15) if token else os.environ.get("EVIDENCE_PASSWORD"),
        read_only=read_only,
        upload_megabytes=_whole("max_upload", max_upload, 1, 1000),
    )
    server = Server(settings)
    typer.echo(f"The ledger is at {server.url}{' (read-only)' * read_only}. Ctrl+C stops it.")
    if token:
        typer.echo(f"Password: {settings.password}")
    if not is_loopback(host):
        typer.echo("The connection is not encrypted: use it only on a network that you trust.")
    if open:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()


def _whole(name: str, text: str, least: int, most: int) -> int:
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        raise InputError(f'`{name}` takes a whole number from {least} to {most}, not "{text}".')
    return int(text)
