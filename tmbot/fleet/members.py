"""Finding the repositories of a fleet: in a folder, in a list or in an organization."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from tmbot.base.data import parse_json
from tmbot.base.errors import InputError
from tmbot.base.files import read_text
from tmbot.base.git import Git
from tmbot.base.place import Place
from tmbot.base.target import is_git_url, without_credentials
from tmbot.base.text import shorten
from tmbot.github.repository import PUBLIC_HOST, Repository
from tmbot.history.sources import Sources

_COMMENT = re.compile(r"(?:^|\s)#")
_BEFORE_HOST = re.compile(r"^(?:\w+://)?(?:[^/@]*@)?")
_PASSWORD = re.compile(r"\w+://[^/@:]*:[^/@]*@")


@dataclass(frozen=True, order=True)
class Member:
    name: str  # unique in its fleet
    location: str  # a git URL, or the absolute path of a folder
    kilobytes: int = 0  # if that is known

    @classmethod
    def of_folder(cls, name: str, path: str) -> "Member":
        """A plan is JSON, so a byte that is not UTF-8 is written like `\\xe9`."""
        name, path = (os.fsencode(text).decode(errors="backslashreplace") for text in (name, path))
        return cls(name, path)

    @property
    def target(self) -> str:
        """The location, with any such bytes as they are on disk."""
        if is_git_url(self.location) or os.path.lexists(self.location):
            return self.location
        raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes([int(byte[1], 16)]), self.location.encode())
        return os.fsdecode(raw)

    @property
    def local_path(self) -> str:
        """Empty for a repository on another machine."""
        is_hosted = is_git_url(self.location) and not self.location.startswith("file://")
        return "" if is_hosted else self.target.removeprefix("file://").rstrip("/")


class Extra(StrEnum):
    """What a fleet leaves out unless it is asked for."""

    ARCHIVED = "archived"
    FORKS = "forks"
    PRIVATE = "private"


def members_at(path: Path) -> list[Member]:
    """Each folder within a folder, or each entry of a list."""
    if not os.path.lexists(path):
        remedy = "Give a folder of checkouts or a file that lists URLs, or an organization with --org."
        raise InputError("there is no such file or folder", place=str(path), remedy=remedy)
    if not path.is_dir():
        return _with_short_names([_listed(entry, path.parent, place) for entry, place in _entries(path)])
    if (path / ".git").exists() or Git.bare_at(path):
        remedy = "Give the folder that holds the checkouts, or use `tmbot run` for this one."
        raise InputError("this is one repository, and no folder of them", place=str(path), remedy=remedy)
    try:
        children = [child for child in path.resolve().iterdir() if not child.name.startswith(".")]
    except OSError as error:
        raise InputError(f"cannot list it: {error.strerror}", place=str(path)) from error
    # A broken link stays, so that it shows as an error and does not vanish from the table.
    return [
        Member.of_folder(child.name, str(child)) for child in children if child.is_symlink() or child.is_dir()
    ]


def members_of(organization: str, sources: Sources, extras: Collection[Extra] = ()) -> list[Member]:
    from tmbot.github.client import GitHub
    from tmbot.github.organizations import repositories_of

    github = GitHub(sources.github_api_url, sources.token, retry=sources.retry)
    owner = organization.strip().rstrip("/").rpartition("/")[2]  # its URL will do
    return [
        Member(listed.full_name, listed.clone_url, listed.kilobytes)
        for listed in repositories_of(github, owner, private=Extra.PRIVATE in extras)
        if (Extra.ARCHIVED in extras or not listed.is_archived)
        and (Extra.FORKS in extras or not listed.is_fork)
    ]


def _entries(path: Path) -> Iterator[tuple[str, Place]]:
    text = read_text(path)
    if text.lstrip().startswith("{"):
        remedy = "To run a saved plan, give its folder as --out and no SOURCE."
        raise InputError("this is no list of repositories", place=str(path), remedy=remedy)
    if text.lstrip().startswith("["):
        data = parse_json(text, str(path))
        yield from ((str(item).strip(), data.place(index)) for index, item in enumerate(data.value))
        return
    for number, line in enumerate(text.split("\n"), 1):
        if entry := _COMMENT.split(line, maxsplit=1)[0].strip():
            yield entry, Place(str(path), number)


def _listed(entry: str, beside: Path, place: Place) -> Member:
    if is_git_url(entry):
        if without_credentials(entry) != entry or _PASSWORD.match(entry):
            remedy = "Remove them, as a plan is shared. Use GITHUB_TOKEN or git's credential helper."
            raise InputError("this URL holds credentials", place=place, remedy=remedy)
        return Member(_name_of(entry), entry)
    # A path whose folder is gone costs only its own row.
    if (entry.startswith(("/", "./", "../")) and entry.isprintable()) or _is_folder(beside / entry):
        return Member.of_folder(Path(entry).as_posix(), os.path.realpath(beside / entry))
    if repository := Repository.parse(entry):
        return Member(str(repository), f"https://{PUBLIC_HOST}/{repository}")
    problem = f"expected a git URL, OWNER/NAME or a folder, found `{shorten(entry, 60)}`"
    raise InputError(problem, place=place, remedy="Write one repository on each line.")


def _with_short_names(members: Sequence[Member]) -> list[Member]:
    """The table is shared, so an absolute path is named by as few of its last parts as tell it apart."""
    endings = {member.name: _endings(member.name) for member in members}
    counts = Counter(ending for each in endings.values() for ending in each)

    def shortened(name: str) -> str:
        return next((ending for ending in endings[name] if counts[ending] == 1), name)

    return [
        replace(each, name=shortened(each.name)) if each.name.startswith("/") else each for each in members
    ]


def _endings(name: str) -> list[str]:
    parts = name.strip("/").split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts))) if parts[start]]


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # a name that is too long
        return False


def _name_of(url: str) -> str:
    repository = Repository.parse(url)
    if repository and repository.host == PUBLIC_HOST:
        return str(repository)
    return _BEFORE_HOST.sub("", url).rstrip("/").removesuffix(".git")
