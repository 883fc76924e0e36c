"""The repositories of an organization, or of a user."""

from urllib.parse import quote

from tmbot.base.errors import InputError
from tmbot.base.records import Record, optional, required
from tmbot.base.shapes import COUNT, FLAG, SOME_TEXT, TEXT
from tmbot.github.client import GitHub
from tmbot.github.errors import NotFoundError


class ListedRepository(Record):
    full_name = required(SOME_TEXT)
    clone_url = required(SOME_TEXT)
    kilobytes = optional(COUNT, key="size")
    is_archived = optional(FLAG, key="archived")
    is_fork = optional(FLAG, key="fork")
    private = optional(FLAG, True)
    visibility = optional(TEXT, "public")

    @property
    def is_private(self) -> bool:
        """An enterprise's internal repositories are too."""
        return self.private or self.visibility != "public"


def repositories_of(github: GitHub, owner: str, *, private: bool = False) -> list[ListedRepository]:
    """Private ones are not even asked for unless `private` is set. Of a user, GitHub lists none."""
    name = quote(owner, safe="")
    for path, kind in (
        (f"/orgs/{name}/repos", "all" if private else "public"),
        (f"/users/{name}/repos", "owner"),
    ):
        try:
            listed = list(github.records(ListedRepository, path, {"type": kind, "sort": "full_name"}))
        except NotFoundError:
            continue
        return [each for each in listed if private or not each.is_private]
    raise InputError(f"GitHub knows no organization or user `{owner}`", remedy="Check the name.")
