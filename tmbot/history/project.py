"""Which project a history is about, so that a record about another is not counted as its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from tmbot.base.text import fold, shorten
from tmbot.github.repository import PUBLIC_HOST, Repository


@dataclass(frozen=True)
class OwnProject:
    """With nothing known of it, only a record that names two repositories is in doubt."""

    repository_url: str = ""
    named_packages: tuple[str, ...] = ()  # `ecosystem:name`, which its maintainers gave
    inferred_packages: tuple[str, ...] = ()

    def is_at(self, url: str) -> bool:
        """By name alone, since a mirror or an earlier home has another host and owner."""
        homes = (self.repository_url, *(each for each in self.named_packages if each.startswith("GIT:")))
        return bool(name := repository_name(url)) and name in map(repository_name, homes)

    def doubt(self, repositories: Sequence[str], packages: Sequence[str], home: str) -> str:
        """Why a record that names these may be another project's. `home` is its package's repository."""
        others = [url for url in repositories if not self.is_at(url)]
        if others and len(set(map(repository_name, repositories))) > 1:
            return _also_names(others)
        if self.is_at(home) or len(others) < len(repositories):
            return ""
        if any(map(self._is_akin, packages)) and (foreign := [p for p in packages if not self._is_akin(p)]):
            return _also_names(foreign)
        # Anyone can publish a package under the name that a manifest has.
        elsewhere = home if _on_github(home) else next(iter(others), "")
        is_named = not {*map(_package_name, self.named_packages)}.isdisjoint(map(_package_name, packages))
        return f"it is filed under {elsewhere}" if self.repository_url and elsewhere and not is_named else ""

    def _is_akin(self, package: str) -> bool:
        """One of its packages, another of their group or scope, or a repackaging under its name."""
        name, project = _package_name(package), repository_name(self.repository_url)
        own = [_package_name(each) for each in (*self.named_packages, *self.inferred_packages)]
        is_in_family = any(name == each or _family(name) == _family(each) for each in own)
        return is_in_family or bool(project and project in fold(name))


def repository_name(url: str) -> str:
    """Folded, from a clone URL on any host or the URL of a page on GitHub."""
    repository = _on_github(url)
    name = repository.name if repository else url.rstrip("/").rpartition("/")[2].removesuffix(".git")
    return fold(name.removeprefix("incubator-"))


def _on_github(url: str) -> Repository | None:
    repository = Repository.parse(url)
    return repository if repository and repository.host == PUBLIC_HOST else None


def _package_name(package: str) -> str:
    return package.partition(":")[2].lower().replace("_", "-")


def _family(name: str) -> str:
    """A Maven group, an npm scope, a Composer vendor or a Go module's repository."""
    parts = name.partition(":")[0].split("/")
    return "/".join(parts[:3] if len(parts) > 2 else parts[:1])


def _also_names(others: Sequence[str]) -> str:
    return f"it also names {shorten(', '.join(dict.fromkeys(others)), 160)}"
