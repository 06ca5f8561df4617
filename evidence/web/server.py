"""The pages on a production server."""

import gc
import logging
import socket
from dataclasses import replace

import waitress

from evidence.errors import InputError
from evidence.web.app import create_app
from evidence.web.settings import MEGABYTE, Settings


class Server:
    """Listens from the moment it is made, and answers once `run` is called. Port 0 is any port."""

    def __init__(self, settings: Settings) -> None:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            listening = socket.create_server((settings.host, settings.port), family=family)
        except OSError as error:
            raise InputError(
                f"Cannot listen on {settings.host}, port {settings.port}: "
                f"{str(error.strerror).partition(' (')[0]}. Choose another `port` or `host`."
            ) from None
        self.settings = replace(settings, port=listening.getsockname()[1])
        try:
            app = create_app(self.settings)
        except BaseException:
            listening.close()
            raise
        # A page's figures queue as a matter of course.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._waitress = waitress.create_server(
            app,
            sockets=[listening],
            threads=8,
            ident="evidence",
            clear_untrusted_proxy_headers=False,  # They are never believed, but show a proxy.
            # Above the pages' own limit, whose refusal is the more helpful.
            max_request_body_size=5 * settings.upload_megabytes * MEGABYTE,
        )

    @property
    def url(self) -> str:
        host = self.settings.host
        host = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.settings.port}/"

    def run(self) -> None:
        """Answer requests until interrupted."""
        # The command line turns the collector off, and each figure leaves megabytes in cycles.
        gc.freeze()
        gc.enable()
        self._waitress.run()
