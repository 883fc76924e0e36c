"""Building a dataset from the advisory services, or bringing one up to date."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from tmbot.base.errors import StageError
from tmbot.base.http import JsonClient
from tmbot.base.progress import Progress, silent
from tmbot.base.target import without_credentials
from tmbot.base.text import counted, fold, shorten
from tmbot.github.client import GitHub
from tmbot.github.repository import PUBLIC_HOST, Repository
from tmbot.history.advisories import is_commit
from tmbot.history.controls import months_in_need, with_controls
from tmbot.history.dataset import OSV, Dataset, FetchSpec, PastReport, RequestedAdvisory
from tmbot.history.episodes import with_episode_ids
from tmbot.history.kind import Kind
from tmbot.history.merging import connected, refreshed, without_retracted
from tmbot.history.project import OwnProject
from tmbot.history.services import AdvisoryService, Inquiry, NothingListedError, briefly
from tmbot.history.services.apache import ApacheSite, apache_repository
from tmbot.history.services.feed import Feed
from tmbot.history.services.github import GitHubAdvisories
from tmbot.history.services.osv import Osv, OsvById, OsvByPackage, OsvByRepository
from tmbot.history.sources import Sources
from tmbot.history.storing import stamped

_NAME_THEM = (
    "Name its packages or advisory ids under `history` in .github/tmbot.yml, or import advisory files."
)
_FUZZER_ID = re.compile(r"OSV-[0-9]{4}-[0-9]+")
_MOST_INFERRED = 100  # each costs a request
_MOST_LEFT_OUT_NAMED = 10


def fetch_dataset(sources: Sources, *, known: Dataset | None = None, progress: Progress = silent) -> Dataset:
    """In memory. Whatever `known` holds is kept unless it has been withdrawn, and is not asked for again."""
    return stamped(_Fetch(sources, known or Dataset((), ""), progress).dataset(), known)


class _Fetch:
    def __init__(self, sources: Sources, before: Dataset, progress: Progress) -> None:
        self.sources, self.before = sources, before
        self.spec = spec = _spec(sources, before.spec)
        self._had = _ids(before.reports)
        self.inquiry = Inquiry(progress)
        self.project = OwnProject(spec.repository_url, spec.packages, sources.inferred_packages)
        client = GitHub(sources.github_api_url, sources.token, retry=sources.retry)
        repository = Repository.parse(spec.repository_url)
        self.github = (
            GitHubAdvisories(client, repository) if repository and client.serves(repository) else None
        )
        self.osv = Osv(sources.osv_url.rstrip("/"), JsonClient(retry=sources.retry), self.project)
        self.unnamed_osv = replace(self.osv, client=JsonClient(retry=briefly(sources.retry)))

    def dataset(self) -> Dataset:
        before, spec, inquiry = self.before, self.spec, self.inquiry
        reports = with_episode_ids(map(self._as_requested, self._vulnerabilities()), spec.project)
        searched = set(before.searched_months if spec.controls <= before.spec.controls else ())
        if self.github and self.github.is_public:
            if self.sources.commits:
                reports = self._with_parents(self.github, reports)
            reports = self._with_controls(self.github, reports, searched)
        left_out = {entry.id.casefold() for entry in inquiry.left_out if not entry.is_unreadable}
        gone = (_ids(before.reports) | left_out) - _ids(reports)
        return Dataset(
            tuple(reports),
            origin=before.origin or self._origin(),
            verified=before.verified or not before.reports,
            notes=tuple(dict.fromkeys((*inquiry.notes, *self._left_out(_ids(reports))))),
            rulings=before.rulings,
            readings=before.readings,
            spec=replace(
                spec, requested=tuple(each for each in spec.requested if each.id.casefold() not in gone)
            ),
            searched_months=tuple(sorted(searched)),
            asked=tuple(inquiry.asked),
            # That a project has no advisories is known only once every service has answered.
            incomplete=inquiry.incomplete or ("" if reports else inquiry.failure),
            unanswered=inquiry.unanswered,
        )

    def _services(self) -> Iterator[AdvisoryService]:
        """Those besides GitHub, which has by now said whether the repository's name is public."""
        sources, spec, brief = self.sources, self.spec, self.unnamed_osv.client
        for url in sources.feeds:
            yield Feed(
                url, JsonClient(retry=sources.retry, is_anonymous=True), self.project, sources.feed_hosts
            )
        repository = self.github.repository if self.github and self.github.is_public else None
        is_public = bool(repository and repository.host == PUBLIC_HOST)
        if sources.apache_url and (apache := apache_repository(spec.repository_url)):
            yield ApacheSite(sources.apache_url, brief, apache, self.project)
        for package in spec.packages:
            yield OsvByPackage(self.osv, [package], is_required=True)
        named = set(map(fold, spec.packages))
        inferred = [package for package in sources.inferred_packages if fold(package) not in named]
        askable = inferred[:_MOST_INFERRED] if is_public else []
        if askable:
            yield OsvByPackage(self.unnamed_osv, askable, is_required=False)
        if unasked := inferred[len(askable) :]:
            why = f"past the first {_MOST_INFERRED}" if is_public else "of a repository that may be private"
            self.inquiry.notes.append(
                f"OSV is not asked for packages {why}: {shorten(', '.join(unasked), 120)}. "
                "Name those that are published under `history.packages`."
            )
        if is_public:
            yield OsvByRepository(self.unnamed_osv, f"https://{PUBLIC_HOST}/{repository}")
        elif self.github:
            self.inquiry.notes.append("OSV is not asked by repository: this one is not known to be public.")

    def _vulnerabilities(self) -> list[PastReport]:
        sources, inquiry, known = self.sources, self.inquiry, self.before.reports
        listed = inquiry.ask(self.github) if self.github else None
        fresh = list(listed or ())
        if self.github and listed is not None:
            known = self._still_listed(self.github.repository, listed)
        elif self.spec.repository_url and not self.github:
            inquiry.notes.append(f"{self._why_no_list()}.")
        if sources.osv_url:
            fresh += self._from_other_services(listed or [], known)
        elif self.spec.packages or sources.advisories or sources.feeds:
            inquiry.notes.append("OSV is turned off, so no package, advisory id or feed was looked up.")
        if inquiry.unanswered and all(asked.failure for asked in inquiry.asked):
            raise StageError(inquiry.unanswered)
        is_named = sources.osv_url and (self.spec.packages or self.spec.requested or sources.feeds)
        if listed is None and not (fresh or known or is_named):
            if inquiry.failure:  # there may well be a list
                raise StageError(inquiry.failure)
            raise NothingListedError(self._why_no_list(), remedy=_NAME_THEM)
        published = _ids(listed or ())
        inquiry.left_out = retracted = [
            each for each in inquiry.left_out if each.id.casefold() not in published
        ]
        live = _newest(without_retracted(fresh, retracted), sources.limit)
        return without_retracted(refreshed(without_retracted(known, retracted), live), retracted)

    def _from_other_services(self, listed: list[PastReport], known: Sequence[PastReport]) -> list[PastReport]:
        inquiry, found = self.inquiry, list[PastReport]()
        for service in self._services():
            reports = inquiry.ask(service)
            found += reports or ()
            if reports == [] and isinstance(service, OsvByPackage) and service.is_required:
                inquiry.notes.append(f"OSV has no advisory for {service.packages[0]}. Check its spelling.")
        found = self._without_fuzzer_stubs(found)
        found += self._by_id(_ids([*listed, *found, *(past for past in known if past.report.text)]))
        osv = self.unnamed_osv if inquiry.incomplete else self.osv  # an outage is waited for once
        # A query leaves a withdrawn record out without a word, so one that dropped out is asked for by id.
        unseen = {past.source for past in known if past.source.startswith(OSV)} - {
            past.source for past in found
        }
        with inquiry.extra("Some advisories were not checked for withdrawal", needed=True):
            ids = sorted(source.removeprefix(OSV) for source in unseen)
            found += inquiry.collect("Withdrawals", osv.by_ids(ids))
        if self.sources.commits:  # GitHub's own record names no fix commit; its copy in OSV may
            seen = _ids(past for past in known if past.fix_commit)
            seen |= _ids(past for past in found if past.source.startswith(OSV))
            new = [past.id for past in _newest(listed, self.sources.limit) if seen.isdisjoint(past.ids)]
            with inquiry.extra("Some fix commits were not looked up"):
                found += inquiry.collect("Fix commits", self.unnamed_osv.by_ids(new))
        return found

    def _by_id(self, in_hand: set[str]) -> list[PastReport]:
        missing = [entry.id for entry in self.spec.requested if entry.id.casefold() not in in_hand]
        if not missing or (found := self.inquiry.ask(OsvById(self.osv, missing))) is None:
            return []
        answered = _ids(found) | {entry.id.casefold() for entry in self.inquiry.left_out}
        self.inquiry.notes += [
            f"OSV has no record of {name}." for name in missing if name.casefold() not in answered
        ]
        return found

    def _without_fuzzer_stubs(self, reports: list[PastReport]) -> list[PastReport]:
        """OSS-Fuzz's records are a crash's kind and three frames, and some are of the fuzzing harness."""
        if self.sources.fuzzer_findings or any(
            fold(each).startswith("ossfuzz") for each in self.spec.packages
        ):
            return reports
        kept = _ids(self.before.reports) | {entry.id.casefold() for entry in self.spec.requested}
        stubs = {
            past.id
            for past in reports
            if past.source.startswith(OSV)
            and all(map(_FUZZER_ID.fullmatch, (past.id, *past.aliases)))
            and kept.isdisjoint(past.ids)
        }
        if stubs:
            self.inquiry.notes.append(
                f"Left out: {counted(len(stubs), 'fuzzer finding')}. "
                "`history.fuzzer-findings: true` in the settings takes them."
            )
        return [past for past in reports if past.id not in stubs]

    def _still_listed(self, repository: Repository, listed: list[PastReport]) -> tuple[PastReport, ...]:
        """Only published advisories are listed, so one that has left the list was withdrawn."""
        unreadable = {entry.id.casefold() for entry in self.inquiry.left_out if entry.is_unreadable}
        if "" in unreadable:  # a record without an id could be any of them
            return self.before.reports
        own, there = f"/{repository}/security/advisories/".casefold(), _ids(listed) | unreadable
        gone = [
            past.id
            for past in self.before.reports
            if own in past.source.casefold() and there.isdisjoint(past.ids)
        ]
        self.inquiry.notes += [
            f"{name} is no longer among the repository's published advisories." for name in gone
        ]
        return tuple(past for past in self.before.reports if past.id not in gone)

    def _as_requested(self, past: PastReport) -> PastReport:
        """With what the maintainers say of it. To name an advisory is to say that it is the project's own."""
        for entry in (entry for entry in self.spec.requested if entry.id.casefold() in past.ids):
            # sources.json lists all that the dataset has, so there only a new entry is a person's word.
            if entry.contested or entry.id in self.sources.advisories or entry.id.casefold() not in self._had:
                past = past.held_because("")
            past = replace(past, truth=entry.truth or past.truth, contested=entry.contested or past.contested)
            if entry.report_url and entry.report_url != past.source:
                with self.inquiry.extra(f"{past.id}: its report_url could not be read", needed=True):
                    if not (first := self.github and self.github.as_first_reported(past, entry.report_url)):
                        raise StageError("it is no issue of a public repository that was fetched")
                    past = first
        return past

    def _with_parents(self, github: GitHubAdvisories, reports: list[PastReport]) -> list[PastReport]:
        commits = sorted(
            {past.fix_commit for past in reports if is_commit(past.fix_commit) and not past.parent_commit}
        )
        parents = {}
        with self.inquiry.extra("Some parent commits are left for the next fetch"):
            for done, commit in enumerate(commits):
                self.inquiry.progress("Parent commits", done, len(commits))
                parents[commit] = github.parent_of(commit)
        return [
            replace(past, parent_commit=parents.get(past.fix_commit, past.parent_commit)) for past in reports
        ]

    def _with_controls(
        self, github: GitHubAdvisories, reports: list[PastReport], searched: set[str]
    ) -> list[PastReport]:
        """It adds to `searched` the months that will never need another search."""
        episodes = {past.episode for past in reports if past.kind is Kind.VULNERABILITY}
        paired = [past for past in reports if not past.close_reason or episodes.intersection(past.episodes)]
        months = sorted(months_in_need(paired, self.spec.controls) - searched)
        candidates: list[PastReport] = []
        with self.inquiry.extra("No controls were fetched", needed=True):
            candidates = github.rejected_issues(months, self.inquiry.progress) if months else []
            searched.update(month for month in months if month < f"{datetime.now(UTC):%Y-%m}")
        return with_controls(paired, candidates, self.spec.controls)

    def _left_out(self, taken: set[str]) -> list[str]:
        """An advisory may have been withdrawn to hide it, so it is named only to those who had its id."""
        had = self._had | {entry.id.casefold() for entry in self.spec.requested}
        entries = [
            entry
            for entry in dict.fromkeys(self.inquiry.left_out)
            if (entry.id.casefold() in had if entry.retracted else entry.id.casefold() not in taken)
        ]
        entries.sort(key=lambda entry: not (entry.retracted or entry.is_unreadable))
        notes = [f"Left out: {entry}." for entry in entries[:_MOST_LEFT_OUT_NAMED]]
        rest = len(entries) - len(notes)
        return notes + [f"Left out: {counted(rest, 'more record')}."] * bool(rest)

    def _why_no_list(self) -> str:
        if self.github:
            return self.inquiry.asked[0].failure
        if url := self.spec.repository_url:
            return f"{url} is not on the GitHub that GITHUB_API_URL names, so it was not looked up"
        return "There is no repository to ask about: this one has no `origin`"

    def _origin(self) -> str:
        asked = [
            name for name, is_asked in (("GitHub", self.github), ("OSV", self.sources.osv_url)) if is_asked
        ]
        return " and ".join(asked) + (f" for {self.spec.project}" if self.spec.project else "")


def _spec(sources: Sources, known: FetchSpec) -> FetchSpec:
    """The dataset's own repository comes first, so that refreshing it in a fork asks about the original."""
    url = known.repository_url or without_credentials(sources.repository_url)
    repository = Repository.parse(url)
    wanted = {
        entry.id.casefold(): entry
        for entry in (*map(RequestedAdvisory, sources.advisories), *known.requested)
    }
    return replace(
        known,
        project=known.project or (repository.name if repository else ""),
        repository_url=f"https://{repository.host}/{repository}" if repository and "://" not in url else url,
        packages=tuple(sorted({*known.packages, *sources.packages})),
        requested=tuple(wanted.values()),
        controls=known.controls if sources.controls is None else sources.controls,
    )


def _newest(reports: Sequence[PastReport], limit: int | None) -> list[PastReport]:
    groups = connected(reports)
    groups.sort(key=lambda group: max((past.date, past.id) for past in group), reverse=True)
    return [past for group in groups[:limit] for past in group]


def _ids(reports: Iterable[PastReport]) -> set[str]:
    return {name for past in reports for name in past.ids}
