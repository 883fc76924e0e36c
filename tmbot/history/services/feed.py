"""A project's own feed of advisories: the one address that a repository's settings can name."""

import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from tmbot.base.data import Data
from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient, RefusedError
from tmbot.base.retry import TransientError
from tmbot.history.advisories import Advisory
from tmbot.history.dataset import PastReport
from tmbot.history.project import OwnProject
from tmbot.history.services import advisory_in
from tmbot.history.syntaxes import records_of

# Narrow enough that every parser finds the same host in it.
_ADDRESS = re.compile(r"http(?P<secure>s?)://(?P<host>[A-Za-z0-9.-]+)(?P<port>:[0-9]+)?(/\S*)?")
_UNICAST, _NAT64 = IPv6Network("2000::/3"), IPv6Network("64:ff9b::/96")


@dataclass(frozen=True)
class Feed:
    url: str
    client: JsonClient
    project: OwnProject
    allowed_hosts: tuple[str, ...] = ()  # those that need not be public

    blind_spot = "what the project has not put in it"
    is_required = True

    @property
    def name(self) -> str:
        return f"The feed {self.url}"

    def advisories(self) -> Iterator[Advisory]:
        self._refuse_private_address()
        try:
            reply = self.client.get(self.url)
        except RefusedError as error:
            remedy = "Give its own address under `history.feeds`: a redirect is not followed."
            raise StageError(f"it answered {error.status}", remedy=remedy) from error
        for value in records_of(Data("", reply)):
            advisory = advisory_in(value.raw, self.project, self.url)
            yield advisory.held_because("") if isinstance(advisory, PastReport) else advisory

    def _refuse_private_address(self) -> None:
        """A stranger's repository must not make a runner ask its own network.

        A name that resolves elsewhere the second time gains nothing: no such host has its certificate.
        """
        address = _ADDRESS.fullmatch(self.url)
        host = address["host"].lower() if address else "its host"
        if address and host in self.allowed_hosts:
            return
        if not (address and address["secure"] and not address["port"] and _is_public_host(host)):
            remedy = f"To allow it all the same, add {host} to the variable TMBOT_FEED_HOSTS."
            raise StageError("a feed must be at a public https address, with no port or login", remedy=remedy)


def _is_public_host(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError) as error:
        raise TransientError(f"cannot find {host}", remedy="Check the address and the network.") from error
    return all(_is_public(ip_address(address[0])) for *_, address in found)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    """`is_global` alone passes multicast, and a private IPv4 address that is wrapped in an IPv6 one."""
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if isinstance(address, IPv6Address) and (address not in _UNICAST or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast
