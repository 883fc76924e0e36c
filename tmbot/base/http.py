"""JSON over HTTP, for requests that are safe to send twice."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import requests

from tmbot import __version__
from tmbot.base import limits
from tmbot.base.errors import StageError
from tmbot.base.retry import RetryPolicy, TransientError, retry_after
from tmbot.base.text import shorten

_CONNECT_SECONDS = 5
_TRANSIENT = (408, 409, 429)


class RefusedError(StageError):
    """The server answered, and asking again would not change the answer."""

    def __init__(self, problem: str, status: int, body: str) -> None:
        super().__init__(problem)
        self.status = status
        self.body = body


@dataclass(frozen=True)
class JsonClient:
    """Redirects are not followed, so the headers go to the given host and no other."""

    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60
    retry: RetryPolicy = field(default_factory=RetryPolicy)
    final_errors: tuple[str, ...] = ()  # codes in a reply's body that no wait mends, whatever its status
    is_anonymous: bool = False  # or requests adds a login from ~/.netrc, whose `default` fits any host

    def get(self, url: str) -> Any:
        return self.retry.call(lambda: self._send("GET", url, None))

    def post(self, url: str, body: object) -> Any:
        return self.retry.call(lambda: self._send("POST", url, body))

    def get_bytes(self, url: str) -> bytes:
        """For JSON that arrives in a wrapping of its own."""
        return self.retry.call(lambda: self._exchange("GET", url, None))

    def _send(self, method: str, url: str, body: object) -> Any:
        content = self._exchange(method, url, body)
        try:
            return json.loads(content.decode(errors="replace"))
        except (ValueError, RecursionError) as error:
            raise StageError(f"{_host(url)} did not answer with JSON", remedy="Check the address.") from error

    def _exchange(self, method: str, url: str, body: object) -> bytes:
        host = _host(url)
        try:
            reply = requests.request(
                method,
                url,
                json=body,
                headers={"User-Agent": f"tmbot/{__version__}", **self.headers},
                auth=(lambda request: request) if self.is_anonymous else None,
                timeout=(_CONNECT_SECONDS, self.timeout),
                allow_redirects=False,
                hooks={"response": load_within_limit},
            )
        except requests.Timeout as error:
            raise TransientError(f"{host} did not answer within {self.timeout:g} seconds") from error
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            raise TransientError(
                f"cannot reach {host}", remedy="Check the address and the network."
            ) from error
        except requests.RequestException as error:
            # The exception's own text can quote a header, and so a key.
            problem = f"cannot send a request to {host or url} ({type(error).__name__})"
            raise StageError(problem, remedy="Check the address and the key.") from error
        if reply.status_code >= 300:
            text = reply.content.decode(errors="replace")
            problem = f"{host} answered {reply.status_code}: {shorten(text, 200)}"
            may_pass = reply.status_code >= 500 or reply.status_code in _TRANSIENT
            if may_pass and not any(code in text for code in self.final_errors):
                raise TransientError(problem, wait=retry_after(reply.headers))
            raise RefusedError(problem, reply.status_code, text)
        return reply.content


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def load_within_limit(reply: requests.Response, **_: object) -> None:
    """A response hook. Left alone, requests reads a body of any length, even a redirect's."""
    body = bytearray()
    for chunk in reply.iter_content(1 << 16):
        body += chunk
        if len(body) > limits.HTTP_REPLY_BYTES:
            reply.close()
            limit = f"{limits.HTTP_REPLY_BYTES // limits.MIB} MiB"
            problem = f"the reply of {_host(reply.url)} is over the limit of {limit}"
            raise StageError(problem, remedy="Check the address.")
    reply._content = bytes(body)
