"""Defects between a model and its code. The code is made up, and so is its history."""

import re
from dataclasses import replace

from tmbot.evaluation.mutation.case import Case
from tmbot.evaluation.mutation.mutant import Family
from tmbot.evaluation.mutation.prose import alone, recounted
from tmbot.model.vocabulary import Role
from tmbot.rules.source.citations import citations_in

_FILE = "madeup/frames.c"
_HEADER = "madeup/frames.h"
_CHECK = "if (length > room) return refuse(frame);"
_LINE = 20
_FUNCTIONS = [f"made_up_{verb}" for verb in ("open", "read", "write", "seek", "flush", "close")]
_MOST_LINES = 20_000
_SENTENCES = (
    f"The length of a frame is checked at `{_FILE}:{_LINE}`, and `made_up_open()` starts one.",
    "The framing code has no runtime dependencies, and it opens no sockets.",
)


def _code(lines: int) -> list[str]:
    return [f"int made_up_{number} = {number};" for number in range(1, lines + 1)]


def _frames(check: str = _CHECK, above: int = 0) -> str:
    lines = _code(2 * _LINE)
    lines[_LINE - 1] = check
    return "\n".join([*(f"int added_{number};" for number in range(above)), *lines, ""])


def _stand_ins(case: Case) -> dict[str, str]:
    """For the files that the model cites and the names that it uses, or it would seem to be another's."""
    lengths: dict[str, int] = {}
    for cited in citations_in(case.model):
        path = cited.sought
        if re.fullmatch(r"(?:\w[\w.-]*/)*\w[\w-]*(?:\.[\w-]+)+", path) and path != case.path:
            lengths[path] = max(lengths.get(path, 1), min(cited.last or 0, _MOST_LINES))
    files = {
        path: length for path, length in lengths.items() if not any(f"{path}/" in other for other in lengths)
    }
    names = {
        name for span in case.model.document.code_spans for name in re.findall(r"[A-Za-z_]\w+", span.text)
    }
    declarations = "".join(f"int {name};\n" for name in sorted(names))
    return {path: "\n".join([*_code(length), ""]) for path, length in files.items()} | {
        "madeup/names.c": declarations
    }


def _with_quotations(case: Case) -> dict[str, str]:
    """The stand-ins have to say what the model quotes from them."""
    files: dict[str, str] = {}
    for quote, name, _ in (one for tag in case.model.tags for one in tag.provenance.misquotes):
        if name != case.path:
            files[name] = files.get(name, case.files.get(name, b"").decode()) + f"/* {quote} */\n"
    return files


def with_source(case: Case) -> Case:
    """Committed together with a model that speaks of it."""
    made_up = {
        _FILE: _frames(),
        _HEADER: "".join(f"int {name}(void);\n" for name in _FUNCTIONS),
        "madeup/extras/toy.c": "int toy;\n",
    }
    case = alone(case).writing(_stand_ins(case) | made_up).saying("\n\n".join(_SENTENCES))
    # A stand-in for a cited sidecar or export would be read as a broken one.
    case = case.writing({each.path: None for each in (case.model.sidecar, case.model.export) if each})
    case = case.writing(_with_quotations(case))
    return replace(case, commit=case.files)


def before_a_change(case: Case) -> Case:
    case = with_source(case)
    return replace(case, commit=None, base=case.files)


mutant = Family(with_source)
change = Family(before_a_change)


@mutant("A cited line has moved", "DRIFT.citation-moved")
def cited_line_moved(case: Case) -> Case:
    return case.writing({_FILE: _frames(above=5)})


@mutant("A cited line has changed", "DRIFT.citation-changed")
def cited_line_changed(case: Case) -> Case:
    return case.writing({_FILE: _frames("trust(frame);")})


@mutant("A cited file has been removed", "DRIFT.file-gone", "CITE.resolves")
def cited_file_removed(case: Case) -> Case:
    return case.writing({_FILE: None})


@mutant("A citation is past the end of its file", "CITE.resolves", "DRIFT.line-gone")
def citation_past_the_end(case: Case) -> Case:
    return case.saying(f"Frames are counted at `{_FILE}:{10 * _LINE}`.")


@mutant("A citation could mean two files", "CITE.resolves", "DRIFT.ambiguous-path")
def citation_ambiguous(case: Case) -> Case:
    twins = {f"madeup/{folder}/twin.c": _frames() for folder in ("one", "other")}
    return case.writing(twins).saying(f"Frames are counted at `twin.c:{_LINE}`.")


@mutant("A relative link leads nowhere", "DRIFT.link-gone")
def link_broken(case: Case) -> Case:
    case.require_markdown()
    return case.saying("Frames have [a guide](made-up-guide.md) of their own.")


@mutant("Quoted code is not in the cited file", "DRIFT.quote-gone")
def quote_absent(case: Case) -> Case:
    return case.saying(f"Frames are wiped at `{_FILE}:2` (`wiped = wipe(frame);`).")


@mutant("Quoted code is far from the cited line", "DRIFT.quote-elsewhere")
def quote_elsewhere(case: Case) -> Case:
    return case.saying(f"Long frames are refused at `{_FILE}:2` (`{_CHECK}`).")


@mutant("A quotation is not in the file that it is credited to", "CITE.quotes")
def quotation_invented(case: Case) -> Case:
    return case.saying(
        f'A comment says "every frame is checked twice before anything reads it" in `{_FILE}`.'
    )


@mutant("A documented claim quotes words that its file does not have", "CITE.documented")
def documentation_invented(case: Case) -> Case:
    return recounted(case.saying(f'Frames are checked twice. (documented, {_FILE}, "checked twice over")'))


@mutant("A function that the model names has left the source", "DRIFT.entry-point-gone")
def entry_point_removed(case: Case) -> Case:
    return case.writing({_HEADER: case.tree.read_text(_HEADER).replace(_FUNCTIONS[0], "renamed")})


@mutant("The model says that there is no SECURITY.md, beside one", "DRIFT.security-policy")
def security_policy_denied(case: Case) -> Case:
    policy = {} if case.path == "SECURITY.md" else {"SECURITY.md": "Write to us.\n"}
    return case.writing(policy).saying("The repository has no `SECURITY.md`.")


@mutant("The model claims no dependencies, beside a manifest with one", "DRIFT.dependencies")
def dependency_denied(case: Case) -> Case:
    return case.writing({"package.json": '{"dependencies": {"made-up-package": "1"}}\n'})


@mutant("The build compiles what is out of scope", "BUILD.scope-matches")
def excluded_code_built(case: Case) -> Case:
    excluded = case.saying("Everything under `madeup/extras/` is unsupported.", Role.OUT_OF_SCOPE)
    return excluded.writing({"made-up.mk": "SRCS = madeup/extras/toy.c\n"})


@mutant("The trust table claims a whole header, and lacks its functions", "API.coverage-claim")
def coverage_overclaimed(case: Case) -> Case:
    return case.saying(f"The table has every entry point in `{_HEADER}`.", Role.INPUTS)


@mutant("The model miscounts a header's entry points", "API.coverage-count")
def entry_points_miscounted(case: Case) -> Case:
    return case.saying(f"The table has 1 of the 9999 entry points of `{_HEADER}`.", Role.INPUTS)


@mutant("The model is without its source", "DRIFT.no-source")
def source_absent(case: Case) -> Case:
    return alone(case)


@mutant("The source is without its history", "DRIFT.no-history")
def history_absent(case: Case) -> Case:
    return replace(case, commit=None)


@change("A change deletes the model", "CHANGE.model-kept")
def change_deletes_the_model(case: Case) -> Case:
    return case.writing({case.path: None})


@change("A change opens a socket, which the model denies", "CHANGE.new-side-effect")
def change_opens_a_socket(case: Case) -> Case:
    return case.writing({"madeup/link.c": "int link_up(void) { return socket(AF_INET, SOCK_STREAM, 0); }\n"})


@change("A change adds a dependency, which the model denies", "CHANGE.new-dependency", "DRIFT.dependencies")
def change_adds_a_dependency(case: Case) -> Case:
    return dependency_denied(case)
