"""The repositories of an organization, or of a user."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from tmbot.base.errors import InputError, StageError
from tmbot.github.client import GitHub
from tmbot.github.errors import NotFoundError


@dataclass(frozen=True)
class ListedRepository:
    full_name: str
    clone_url: str
    kilobytes: int
    is_private: bool  # an enterprise's internal repositories are too
    is_archived: bool
    is_fork: bool


def repositories_of(github: GitHub, owner: str, *, private: bool = False) -> list[ListedRepository]:
    """Private ones are not even asked for unless `private` is set. Of a user, GitHub lists none."""
    name = quote(owner, safe="")
    for path, kind in (
        (f"/orgs/{name}/repos", "all" if private else "public"),
        (f"/users/{name}/repos", "owner"),
    ):
        try:
            listed = [_listed(item) for item in github.items(path, {"type": kind, "sort": "full_name"})]
        except NotFoundError:
            continue
        return [each for each in listed if private or not each.is_private]
    raise InputError(f"GitHub knows no organization or user `{owner}`", remedy="Check the name.")


def _listed(item: Any) -> ListedRepository:
    if not (isinstance(item, dict) and item.get("full_name") and item.get("clone_url")):
        raise StageError("GitHub listed a repository without its name or URL", remedy="Check GITHUB_API_URL.")
    return ListedRepository(
        str(item["full_name"]),
        str(item["clone_url"]),
        int(item.get("size") or 0),
        is_private=item.get("private") is not False or item.get("visibility") not in (None, "public"),
        is_archived=bool(item.get("archived")),
        is_fork=bool(item.get("fork")),
    )
