"""How the pages are served, and the rule that keeps them private."""

import ipaddress
import socket
from dataclasses import dataclass, field

from evidence.errors import InputError

SHORTEST_PASSWORD = 10
MEGABYTE = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`names` are further host names by which visitors reach the server, as through a proxy."""

    db: str | None = None
    host: str = "127.0.0.1"
    port: int = 8421
    names: tuple[str, ...] = ()
    password: str | None = field(default=None, repr=False)
    read_only: bool = False
    upload_megabytes: int = 20

    def __post_init__(self) -> None:
        if self.password is None and not all(map(is_loopback, (self.host, *self.names))):
            raise InputError(
                "Other computers could reach these pages, so they need a password. "
                "Set EVIDENCE_PASSWORD, or add `token` to have one made."
            )
        if self.password is not None and len(self.password) < SHORTEST_PASSWORD:
            raise InputError(f"EVIDENCE_PASSWORD needs at least {SHORTEST_PASSWORD} characters.")
        for name in self.names:
            if not _address(name) and not name.replace(".", "").replace("-", "").isalnum():
                raise InputError(f'`allow_host` takes a name such as lab.example, not "{name}".')

    def answers_to(self, name: str) -> bool:
        """Whether a request's host is this server. Another name may be DNS rebinding."""
        if is_loopback(name) or name in map(str.lower, self.names):
            return True
        if is_loopback(self.host):
            return False
        own = socket.gethostname().lower()
        return _address(name) is not None or name in (self.host.lower(), own, f"{own}.local")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
