"""Where a project's advisories are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from tmbot.base.retry import RetryPolicy
from tmbot.github.environment import PUBLIC_API, api_url_in, token_in

if TYPE_CHECKING:
    from tmbot.base.tree import Tree
    from tmbot.config import Config

PUBLIC_OSV = "https://api.osv.dev"
PUBLIC_APACHE = "https://security.apache.org"


@dataclass(frozen=True)
class Sources:
    repository_url: str = ""
    packages: tuple[str, ...] = ()  # `ecosystem:name`
    advisories: tuple[str, ...] = ()  # ids
    inferred_packages: tuple[str, ...] = ()  # from the manifests; asked for only if the repository is public
    feeds: tuple[str, ...] = ()  # URLs
    fuzzer_findings: bool = False
    token: str = field(default="", repr=False)  # it goes to `github_api_url` alone
    github_api_url: str = PUBLIC_API
    osv_url: str = PUBLIC_OSV  # empty: GitHub alone is asked
    apache_url: str = PUBLIC_APACHE  # empty: it is not asked
    feed_hosts: tuple[str, ...] = ()  # where a feed may be though the address is not public
    limit: int | None = None  # take only this many of the newest advisories
    controls: int | None = None  # for each month that has one; None: as the dataset has it, or five
    commits: bool = True  # a replay does not need fix and parent commits, which cost a request each
    retry: RetryPolicy = field(default_factory=RetryPolicy)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str], **overrides: Any) -> "Sources":
        def address(variable: str, public: str) -> str:
            url = environment.get(variable, "").strip() or public
            return "" if url.lower() == "off" else url

        found = cls(
            token=token_in(environment),
            github_api_url=api_url_in(environment),
            osv_url=address("TMBOT_OSV_URL", PUBLIC_OSV),
            apache_url=address("TMBOT_APACHE_URL", PUBLIC_APACHE),
            feed_hosts=tuple(environment.get("TMBOT_FEED_HOSTS", "").lower().replace(",", " ").split()),
        )
        return replace(found, **overrides)

    def for_project(self, config: "Config", tree: "Tree | None") -> "Sources":
        """With what a repository's settings name, and the packages of its manifests."""
        from tmbot.history.manifests import published_packages

        return replace(
            self,
            packages=(*self.packages, *config.packages),
            advisories=(*self.advisories, *config.advisories),
            inferred_packages=published_packages(tree) if tree and config.infers_packages else (),
            feeds=config.feeds,
            fuzzer_findings=self.fuzzer_findings or config.fuzzer_findings,
        )

    def token_for(self, clone_url: str) -> str:
        """The token, if that URL is on the GitHub that it is for."""
        if not (self.token and clone_url.startswith("https://")):
            return ""
        from tmbot.github.client import GitHub
        from tmbot.github.repository import Repository

        repository = Repository.parse(clone_url)
        return self.token if repository and GitHub(self.github_api_url).serves(repository) else ""
