"""The CVE records that the Apache Software Foundation publishes, on one page for each of its committees."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tmbot.base.data import Data
from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient, RefusedError
from tmbot.base.records import Record
from tmbot.base.retry import TransientError
from tmbot.base.threads import in_threads
from tmbot.github.repository import PUBLIC_HOST, Repository
from tmbot.history.advisories import Advisory, LeftOut
from tmbot.history.dataset import PastReport
from tmbot.history.project import OwnProject
from tmbot.history.services import advisory_in

_GITBOX = re.compile(r"https://(?:gitbox|git-wip-us)\.apache\.org/repos/asf/([\w.-]+?)(?:\.git)?/?", re.ASCII)
_RECORD_FILE = re.compile(r"CVE-[0-9]{4}-[0-9]{4,}\.cve\.json")
_REQUESTS_AT_ONCE = 4


def apache_repository(url: str) -> str:
    """The name of the repository, if it is the foundation's."""
    if match := _GITBOX.fullmatch(url):
        return match[1]
    repository = Repository.parse(url)
    is_apache = repository and (repository.host, repository.owner.lower()) == (PUBLIC_HOST, "apache")
    return repository.name if repository and is_apache else ""


@dataclass(frozen=True)
class ApacheSite:
    url: str
    client: JsonClient
    repository: str  # its name, which starts with that of its committee
    project: OwnProject

    name = "The Apache security site"
    blind_spot = "most CVEs from before 2021"
    is_required = False

    @property
    def _committee(self) -> str:
        return self.repository.lower().removeprefix("incubator-").partition("-")[0]

    def advisories(self) -> Iterator[Advisory]:
        try:
            replies = self._records()
        except StageError as error:  # it is no outage of a fetch that its address is blocked or down
            raise StageError(error.problem, remedy="TMBOT_APACHE_URL names a mirror, or `off`.") from error
        products = {url: _products(reply) for url, reply in replies.items()}
        own = self._own_product(Counter(_words(name) for names in products.values() for name in names))
        for url, reply in sorted(replies.items()):
            advisory, names = advisory_in(reply, self.project, url), products[url]
            if not isinstance(advisory, PastReport) or own in map(_words, names):
                yield advisory
            elif not names or any(own <= _words(name) for name in names):
                yield advisory.held_because(f"it is filed under {', '.join(names) or 'no product'}")
            else:
                yield LeftOut(advisory.id, f"is filed under {names[0]}")

    def _own_product(self, products: Counter[frozenset[str]]) -> frozenset[str]:
        """A committee may have several products, and its main one may go by another name than its own."""
        whole = _words(self.repository)
        part = whole - _words(self._committee)
        if whole in products or not products:
            return whole
        if part:
            return part
        named_after_it = any(whole <= product for product in products)
        return whole if named_after_it else products.most_common(1)[0][0]

    def _records(self) -> dict[str, Any]:
        page = f"{self.url.rstrip('/')}/projects/{self._committee}/"
        try:
            files = _RECORD_FILE.findall(self.client.get_bytes(page).decode(errors="replace"))
        except RefusedError as error:
            if error.status != 404:
                raise
            return {}  # a committee has a page once it has had a CVE
        if not files:
            raise StageError(f"{page} links to no record")
        return dict(in_threads(self._record, sorted({page + file for file in files}), _REQUESTS_AT_ONCE))

    def _record(self, url: str) -> Any:
        try:
            return self.client.get(url)
        except TransientError:
            raise
        except StageError:
            return None  # it is then left out as unreadable, and costs no other record


def _products(reply: Any) -> list[str]:
    cna = Record(Data("", reply), []).record("containers").record("cna")
    return list(dict.fromkeys(filter(None, (entry.text("product", "") for entry in cna.records("affected")))))


def _words(name: str) -> frozenset[str]:
    """`logging-log4j2` and "Apache Log4j 2" both have `log4j`."""
    words = (word.rstrip("0123456789") for word in re.findall("[a-z0-9]+", name.lower()))
    return frozenset(words) - {"", "apache", "incubator", "incubating"}
