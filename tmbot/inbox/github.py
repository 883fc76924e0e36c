"""Reports that are on GitHub: an issue, or those sent in private. Nothing here writes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tmbot.base.data import parse_json
from tmbot.base.errors import InputError, StageError, TmbotError
from tmbot.base.files import read_text
from tmbot.base.records import Record
from tmbot.base.target import without_credentials
from tmbot.github.client import GitHub, reply_as
from tmbot.github.environment import token_in
from tmbot.github.errors import ForbiddenError, NotFoundError
from tmbot.github.repository import PUBLIC_HOST, Repository

_ISSUE_URL = re.compile(r"https?://[^/]+/[^/]+/[^/]+/(?:issues|pull)/([0-9]+)(?:[/?#].*)?")
_FINE_GRAINED = "github_pat_"
_TOKEN_NEEDED = (
    "Set GITHUB_TOKEN to a token of an administrator or security manager, with the scope `repo` or the "
    "permission to read repository security advisories. A workflow's own token never has it."
)


def issue_at(url: str, environment: Mapping[str, str]) -> dict[str, object]:
    numbered, repository = _ISSUE_URL.fullmatch(url), Repository.parse(url)
    if not (numbered and repository):
        remedy = "Give one like https://github.com/OWNER/NAME/issues/1, or save the report to a file."
        raise InputError("this is not the URL of an issue", place=url, remedy=remedy)
    github = _serving(repository, url, environment)
    try:
        issue = github.record(Record, f"{repository.path}/issues/{numbered[1]}", needs="issues: read")
    except NotFoundError as error:
        remedy = "Check the URL. For a private repository, set GITHUB_TOKEN."
        raise InputError("there is no such issue", place=url, remedy=remedy) from error
    fields = {name: issue.fields.get(name) for name in ("title", "body", "created_at")}
    is_private = github.has_token and _facts_of(github, repository).get("private") is not False
    return fields | {"id": f"issue-{numbered[1]}", "url": url, "private": is_private}


def waiting_reports(name: str, environment: Mapping[str, str]) -> tuple[list[Any], list[str]]:
    """The advisories in the state `triage`, and what to say of how complete that list is."""
    name = without_credentials(name)
    api = GitHub.from_environment(environment)
    repository = Repository.parse(name, _host_of(api))
    if not repository:
        raise InputError(f"`{name}` is not a repository", remedy="Write it as OWNER/NAME.")
    github = _serving(repository, name, environment)
    if environment.get("GITHUB_ACTIONS", "").lower() == "true" and not _runs_privately(github, environment):
        raise InputError(
            "this workflow's repository is not known to be private, and its logs would publish the reports",
            remedy="Run it on your own machine, or in a workflow of a private repository.",
        )
    if not github.has_token:
        raise InputError("private reports cannot be seen without a token", remedy=_TOKEN_NEEDED)
    try:
        waiting = list(_advisories(github, repository, "triage"))
        sees_all = _is_administrator(github, repository)
        if waiting or _shows_sight(github, repository, sees_all, environment):
            partial = "The token is no administrator's, so it may see only the reports that it was added to."
            return waiting, [] if sees_all else [partial]
    except (ForbiddenError, NotFoundError) as error:
        problem = f"this token cannot see the private reports of {repository}: {error.problem}"
        raise StageError(problem, remedy=f"Check the name. {_TOKEN_NEEDED}") from error
    raise StageError(
        f"this token may be one that cannot see the private reports of {repository}: it is shown no "
        "unpublished advisory, which is also how GitHub answers a token without the permission",
        remedy=f"Look at the repository's Security tab. {_TOKEN_NEEDED}",
    )


def _advisories(github: GitHub, repository: Repository, state: str) -> Iterator[Any]:
    """A record that is not as the API describes is kept, to cost its own row."""
    listed = github.items(f"{repository.path}/security-advisories", {"state": state})
    return (each for each in listed if not isinstance(each, dict) or each.get("state") in (state, None))


def _shows_sight(
    github: GitHub, repository: Repository, is_admin: bool, environment: Mapping[str, str]
) -> bool:
    """Whether an empty list can be believed. No call says what a fine-grained token may do."""
    if is_admin and not token_in(environment).startswith(_FINE_GRAINED):
        scopes = github.scopes(repository.path)
        if scopes is None or "repo" in scopes:
            return True
    return any(next(_advisories(github, repository, state), None) for state in ("closed", "draft"))


def _is_administrator(github: GitHub, repository: Repository) -> bool:
    permissions = _facts_of(github, repository).get("permissions")
    return isinstance(permissions, dict) and permissions.get("admin") is True


def _facts_of(github: GitHub, repository: Repository) -> dict[str, Any]:
    with suppress(ForbiddenError, NotFoundError):
        return reply_as(Record, github.get(repository.path), repository.path).fields
    return {}


def _runs_privately(github: GitHub, environment: Mapping[str, str]) -> bool:
    """All of an enterprise can read an internal repository."""
    facts: dict[str, Any] = {}
    if event := environment.get("GITHUB_EVENT_PATH"):
        with suppress(TmbotError):
            facts = Record(parse_json(read_text(Path(event)), event)).record("repository").fields
    if "private" not in facts and (own := Repository.parse(environment.get("GITHUB_REPOSITORY", ""))):
        facts = _facts_of(github, own)
    return facts.get("private") is True and facts.get("visibility") != "internal"


def _host_of(github: GitHub) -> str:
    """Where a bare OWNER/NAME is."""
    if github.serves(Repository("", "")):
        return PUBLIC_HOST
    return github.api_url.split("/")[2].removeprefix("api.")


def _serving(repository: Repository, place: str, environment: Mapping[str, str]) -> GitHub:
    github = GitHub.from_environment(environment)
    if not github.serves(repository):
        remedy = "If that host runs GitHub, set GITHUB_API_URL to its API. Or save the report to a file."
        raise InputError(f"{github.api_url} does not serve {repository.host}", place=place, remedy=remedy)
    return github
