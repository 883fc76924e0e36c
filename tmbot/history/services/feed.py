"""A project's own feed of advisories: the one address that a repository's settings can name."""

import ipaddress
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from tmbot.base.data import Data
from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient, RefusedError
from tmbot.base.retry import TransientError
from tmbot.history.advisories import Advisory
from tmbot.history.dataset import PastReport
from tmbot.history.project import Project
from tmbot.history.services import advisory_in
from tmbot.history.syntaxes import records_of


@dataclass(frozen=True)
class Feed:
    url: str
    client: JsonClient
    project: Project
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
        address = urlsplit(self.url)
        host = address.hostname or ""
        if host in self.allowed_hosts:
            return
        is_plain = address.scheme == "https" and address.netloc.lower() == host
        if not (is_plain and is_public_host(host)):
            remedy = f"To allow it all the same, add {host} to the variable TMBOT_FEED_HOSTS."
            raise StageError("a feed must be at a public https address, with no port or login", remedy=remedy)


def is_public_host(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError) as error:
        raise TransientError(f"cannot find {host}", remedy="Check the address and the network.") from error
    return all(ipaddress.ip_address(address[0]).is_global for *_, address in found)
