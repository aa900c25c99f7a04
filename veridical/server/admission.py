"""Who may call: those with the token, or where there is none, any program but no web page."""

import hmac
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from veridical.guard.settings import Settings

_USUAL_PORTS = {"http": 80, "https": 443}

_Place = tuple[str, int | None]
"""A host and its port."""


@dataclass(frozen=True)
class Refusal:
    status: int
    code: str
    message: str


class Admission:
    def __init__(self, settings: Settings, host: str) -> None:
        """`host` is what the server listens on."""
        self._token = settings.token
        self._allowed = {_place(f"//{name}") for name in (*settings.allow_hosts, host)} - {None}
        found = socket.getaddrinfo(host or "0.0.0.0", None)
        self._is_on_loopback = all(ip_address(address[0]).is_loopback for *_, address in found)

    def refusal(self, headers: Headers) -> Refusal | None:
        if self._token:
            sent = headers.get("x-veridical-token", "").encode("latin-1")
            if hmac.compare_digest(sent, self._token.get_secret_value().encode()):
                return None
            message = "Send this proxy's token in the header x-veridical-token."
            return Refusal(401, "invalid_token", message)
        host = headers.get("host", "")
        if not all(self._is_own_page(origin, host) for origin in headers.getlist("origin")):
            return _foreign("Origin")
        # A page can point its own name at this machine, and then reads with no Origin.
        if self._is_on_loopback and host and not self._is_known(_place(f"http://{host}")):
            return _foreign("Host")
        return None

    def _is_own_page(self, origin: str, host: str) -> bool:
        """A name that matches the Host proves nothing: its owner can point it anywhere."""
        place = _place(origin)
        is_this_address = place and _address(place[0]) and origin.partition("://")[2] == host
        return bool(is_this_address) or self._is_known(place)

    def _is_known(self, place: _Place | None) -> bool:
        if place is None:
            return False
        name, address = place[0], _address(place[0])
        if address and (address.is_loopback or address.is_unspecified):
            return True
        return name.split(".")[-1] == "localhost" or bool({place, (name, None)} & self._allowed)


def _foreign(header: str) -> Refusal:
    return Refusal(
        403,
        f"foreign_{header.lower()}",
        f"The request's {header} isn't this machine, and the proxy has no token. "
        "Add that host to allow_hosts, or set a token.",
    )


def _place(url: str) -> _Place | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and "@" not in parts.netloc:
            return parts.hostname.removesuffix("."), parts.port or _USUAL_PORTS.get(parts.scheme)
    return None


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None
