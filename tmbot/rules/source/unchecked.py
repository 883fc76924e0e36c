"""Notes on what could not be checked, so that silence is not taken for a pass."""

from collections.abc import Iterator

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.finding import Severity
from tmbot.base.git import REFETCH
from tmbot.base.text import counted
from tmbot.model.rule import ALWAYS_NOTE, Problem, rule
from tmbot.model.vocabulary import Dialect
from tmbot.rules.source.facts import Facts

_NOT_CHECKED = "citations, links and entry points were not checked."


@rule(
    "DRIFT.no-source",
    ALWAYS_NOTE,
    summary="The source that the model describes is beside it.",
    why="Without the source, nothing shows whether the model is still true of it.",
    remedy="Run tmbot on a clone of the project's repository.",
)
def no_source(facts: Facts) -> Iterator[Problem]:
    if facts.has_source:
        yield from _unreadable(facts)
    elif unfetched := facts.tree.unfetched:
        cause = f"This sparse checkout of a partial clone lacks {counted(len(unfetched), 'file')}"
        yield Problem(facts.model.place(), f"{cause}, so {_NOT_CHECKED}", remedy=REFETCH)
    else:
        yield Problem(facts.model.place(), f"The project's source is not here, so {_NOT_CHECKED}")


def _unreadable(facts: Facts) -> Iterator[Problem]:
    cited = {path: one for one in reversed(facts.line_citations) if (path := facts.path_of(one))}
    for path in sorted(cited.keys() - facts.source_lines(cited).keys()):
        try:
            facts.tree.read(path, limits.SOURCE_BYTES)
        except InputError as error:
            message = f"The lines cited in `{path}` were not checked: {error.problem}."
            yield Problem(cited[path].place, message, path, error.remedy)


@rule(
    "DRIFT.no-history",
    ALWAYS_NOTE,
    summary="The git history reaches back to when each citation was written.",
    why="A line that has moved is found by comparing it with what was there when it was cited.",
    remedy="Run tmbot in a full git clone.",
)
def no_history(facts: Facts) -> Iterator[Problem]:
    if not facts.line_citations or not (obstacle := facts.history.obstacle):
        return
    cited = counted(len(facts.line_citations), "line citation")
    message = f"{obstacle.cause}, so {cited} could not be checked for lines that have moved or changed."
    yield Problem(facts.line_citations[0].place, message, "history", obstacle.remedy)


@rule(
    "DRIFT.ambiguous-path",
    dict.fromkeys((Dialect.RUBRIC, Dialect.FREE_FORM), Severity.NOTE),  # CITE.resolves covers the spec
    summary="A citation of a line names one file.",
    why="Neither a reader nor tmbot can tell which file is meant, so the line is not checked.",
    remedy="Give more of the file's path.",
)
def ambiguous_path(facts: Facts) -> Iterator[Problem]:
    unresolved = (
        one for one in facts.line_citations if not facts.path_of(one) and one not in facts.history.fates
    )
    for path, citation in {one.sought: one for one in reversed(list(unresolved))}.items():
        if namesakes := facts.resolver.candidates(path):
            message = f"`{path}` could be any of {len(namesakes)} files, so its lines were not checked."
            yield Problem(citation.place, message, path)
