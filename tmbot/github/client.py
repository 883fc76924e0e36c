"""GitHub's REST API as plain JSON, through PyGithub's requester and tmbot's one retry policy.

PyGithub's own retries are off because they send a POST twice, and its objects are not used because
they fetch lazily and reject nulls that the API allows.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from github import Auth, Github
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

from tmbot import __version__
from tmbot.base.data import Data
from tmbot.base.errors import InputError, StageError
from tmbot.base.http import load_within_limit
from tmbot.base.records import Declared, Record, optional
from tmbot.base.retry import RetryPolicy, TransientError
from tmbot.base.shapes import TEXT, Fault, Misfit
from tmbot.github.environment import PUBLIC_API, api_url_in, token_in
from tmbot.github.errors import GitHubError, RateLimitError, error_for
from tmbot.github.repository import PUBLIC_HOST, Repository

_API_VERSION = "2022-11-28"
_PAGE_SIZE = 100
_ENTERPRISE_PATH = "/api/v3"
_WORKFLOW_LOGIN = "github-actions[bot]"

Query = Mapping[str, str | int]


def _milliseconds(time: str) -> int:
    try:
        return int(datetime.fromisoformat(time).timestamp() * 1000)
    except ValueError:
        raise Misfit(expected="a time") from None


TIME = TEXT.then(_milliseconds, 0)


class Account(Record):
    type = optional(TEXT)
    login = optional(TEXT)  # nobody's, if the account is gone


def reply_as(kind: type[Declared], reply: object, path: str) -> Declared:
    """A reply that lacks what the API promises is the service's fault: no bug, and no bad input."""
    try:
        return kind(Data(path, reply))
    except Fault as fault:
        problem = f"GitHub's reply to {path} is not as its API describes: {fault.problem}"
        raise StageError(problem, remedy="Try again later, or check GITHUB_API_URL.") from fault


class GitHub:
    """Paths start at the API's root, like `/repos/OWNER/NAME`. One instance serves one thread.

    `needs` names the workflow permission that a request takes, such as `checks: write`, for the error.
    """

    def __init__(
        self,
        api_url: str = PUBLIC_API,
        token: str = "",
        *,
        retry: RetryPolicy | None = None,
        timeout: int = 30,
    ) -> None:
        self.api_url = api_url.strip().rstrip("/")
        self._api = urlsplit(self.api_url)
        if self._api.scheme not in ("http", "https") or not self._api.hostname:
            remedy = f"Write it like {PUBLIC_API} or https://HOST{_ENTERPRISE_PATH}."
            raise InputError(f"`{api_url}` is not the address of GitHub's API", remedy=remedy)
        self._token = token.strip()
        if not self._token.isascii() or not self._token.isprintable():
            raise InputError("the GitHub token holds a character that no token has", remedy="Copy it again.")
        self._retry = retry or RetryPolicy()
        self._timeout = timeout
        self._requester = Github(
            auth=Auth.Token(self._token) if self._token else None,
            base_url=self.api_url,
            user_agent=f"tmbot/{__version__}",
            api_version=_API_VERSION,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        # PyGithub's own connection would read a reply of any length.
        kind = HTTPSRequestsConnectionClass if self._api.scheme == "https" else HTTPRequestsConnectionClass
        self._connection = kind(self._api.hostname, self._api.port, timeout=timeout)
        self._connection.session.hooks["response"].append(load_within_limit)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str], retry: RetryPolicy | None = None) -> "GitHub":
        return cls(api_url_in(environment), token_in(environment), retry=retry)

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def serves(self, repository: Repository) -> bool:
        """Whether this API is the one to ask. A remote's host is never called, so it gets no token."""
        if repository.host == self._api.netloc.removeprefix("api."):
            return True
        # Any other address that is no Enterprise host stands in for github.com: a proxy or a mirror.
        is_enterprise = self._api.path == _ENTERPRISE_PATH or self._api.netloc.endswith(".ghe.com")
        return repository.host == PUBLIC_HOST and not is_enterprise

    def get(self, path: str, query: Query | None = None, *, needs: str = "") -> Any:
        return self._get(path, query, needs)[0]

    def pages(self, path: str, query: Query | None = None, *, needs: str = "") -> Iterator[Any]:
        """The body of each page, fetched as it is asked for. Follows numbered pages and cursors alike."""
        body, link = self._get(path, {"per_page": _PAGE_SIZE, **(query or {})}, needs)
        yield body
        seen = set()
        while link and link not in seen:
            seen.add(link)
            body, link = self._get(link, None, needs)
            yield body

    def items(
        self, path: str, query: Query | None = None, *, key: str = "", needs: str = ""
    ) -> Iterator[Any]:
        """Each item of a list. `key` is where a page holds them, if the page is not the list itself."""
        for page in self.pages(path, query, needs=needs):
            found = page.get(key) if key and isinstance(page, dict) else page
            if not isinstance(found, list):
                raise StageError(f"GitHub did not answer {path} with a list", remedy="Check GITHUB_API_URL.")
            yield from found

    def record(self, kind: type[Declared], path: str, *, needs: str = "") -> Declared:
        return reply_as(kind, self.get(path, needs=needs), path)

    def records(
        self, kind: type[Declared], path: str, query: Query | None = None, *, key: str = "", needs: str = ""
    ) -> Iterator[Declared]:
        return (reply_as(kind, item, path) for item in self.items(path, query, key=key, needs=needs))

    def write(self, method: str, path: str, body: object = None, *, needs: str = "") -> Any:
        """A request that does no harm if it takes effect twice."""
        return self._retry.call(lambda: self._send(method, path, None, body, needs)[0])

    def write_once(
        self, method: str, path: str, body: object, *, landed: Callable[[], Any], needs: str = ""
    ) -> Any:
        """A request that must not take effect twice.

        After each failure `landed` looks whether there is still anything to do. What it finds is returned
        in place of the reply, and only if it finds None is the request sent again.
        """
        was_sent = False

        def attempt() -> Any:
            nonlocal was_sent
            if was_sent and (found := landed()) is not None:
                return found
            was_sent = True
            return self._send(method, path, None, body, needs)[0]

        try:
            return self._retry.call(attempt)
        except RateLimitError:
            raise
        except TransientError:
            if (found := landed()) is None:
                raise
            return found

    def scopes(self, path: str) -> list[str] | None:
        """Those of a classic token, as the reply to any path states them. None for another kind."""
        headers = self._retry.call(lambda: self._exchange("GET", path, None, None))[1]
        return headers["x-oauth-scopes"].replace(",", " ").split() if "x-oauth-scopes" in headers else None

    @cached_property
    def logins(self) -> frozenset[str]:
        """The names under which this token's comments and issues can appear."""
        login = self._login()
        return frozenset({login, f"{login.removesuffix('[bot]')}[bot]"})

    def _login(self) -> str:
        """GraphQL comes first because /user refuses an app's token. It may name an app without its suffix."""
        endpoint = f"{self.api_url.removesuffix('/v3')}/graphql"
        with suppress(GitHubError, KeyError, TypeError):
            reply = self.write("POST", endpoint, {"query": "{ viewer { login } }"})
            if login := reply["data"]["viewer"]["login"]:
                return str(login)
        with suppress(GitHubError, KeyError, TypeError):
            if login := self.get("/user")["login"]:
                return str(login)
        return _WORKFLOW_LOGIN

    def _get(self, path: str, query: Query | None, needs: str) -> tuple[Any, str]:
        return self._retry.call(lambda: self._send("GET", path, query, None, needs))

    def _send(self, method: str, path: str, query: Query | None, body: object, needs: str) -> tuple[Any, str]:
        """The reply, and the address of the next page."""
        status, headers, text = self._exchange(method, path, query, body)
        if status in (302, 307) and "location" in headers:  # a repository that was renamed
            status, headers, text = self._exchange(method, headers["location"], None, body)
        if status >= 300:
            shown = text.replace(self._token, "***") if self._token else text
            request = f"{method} {urlsplit(path).path}"
            raise error_for(request, status, headers, shown, needs=needs, now=time.time())
        try:
            reply = json.loads(text) if text else None
        except (ValueError, RecursionError) as error:
            problem = f"{self._api.netloc} did not answer with JSON"
            raise TransientError(problem, remedy="Check GITHUB_API_URL, or try again later.") from error
        links = requests.utils.parse_header_links(headers.get("link", ""))
        return reply, next((link["url"] for link in links if link.get("rel") == "next"), "")

    def _exchange(
        self, method: str, path: str, query: Query | None, body: object
    ) -> tuple[int, dict[str, str], str]:
        # Of a full URL PyGithub keeps the path and query alone, so no link can take the token elsewhere.
        host, accept = self._api.netloc, {"Accept": "application/vnd.github+json"}
        try:
            return self._requester.requestJson(
                method, path, dict(query or {}), accept, body, self._connection
            )
        except requests.Timeout as error:
            raise TransientError(f"{host} did not answer within {self._timeout} seconds") from error
        except requests.RequestException as error:
            remedy = "Check the network and GITHUB_API_URL."
            raise TransientError(f"cannot reach {host} ({type(error).__name__})", remedy=remedy) from error
        except RuntimeError as error:
            problem = f"{host} sent a redirect that cannot be followed"
            raise StageError(problem, remedy="Check GITHUB_API_URL.") from error
