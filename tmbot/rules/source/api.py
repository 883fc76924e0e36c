"""What a model says of its own coverage of a C header is true."""

import re
from collections.abc import Iterator

from tmbot.base.place import Place
from tmbot.base.text import counted
from tmbot.model.rule import SPEC_ERROR, Problem, rule
from tmbot.model.vocabulary import Role
from tmbot.rules.source.facts import Facts

_ENTRY_POINTS = r"(?:entry[ -]points?|exports?|exported (?:function|symbol)s?|(?:public|API) functions?)"
_HEADER = r"`([\w./-]{1,200}\.h\w{0,2})`"
_COVERS_ALL = rf"(?<!not )\b(?:every|all|each)(?: \w++){{0,3}}? {_ENTRY_POINTS}(?: \w++){{0,2}}? in {_HEADER}"
_COVERS_SOME = rf"\b\d{{1,6}} of (?:the )?(\d{{1,6}})(?: public)? {_ENTRY_POINTS}"
_COMMENT = r"(?s)/\*.*?(?:\*/|\Z)|//[^\n]*+"
_MACRO = r"(?m)^[ \t]*+#[ \t]*+define[ \t]++([A-Za-z]\w*+)\("
_DIRECTIVE = r"(?m)^[ \t]*+#(?:\\\n|[^\n])*+"
# The name is the word before the parameters, whether or not a macro wraps them, as in `name OF((int))`.
_FUNCTION = r"(?<=[\s*])(\w++)\s*+(?:[A-Z_]++\s*+\((?=\())?\((?!\s*+\*)"
_FEWEST_NAMES = 5
_TOLERANCE = 2
_NAMES_SHOWN = 5


@rule(
    "API.coverage-claim",
    SPEC_ERROR,
    summary="A trust table that claims every function of a header lists every one.",
    why="A triager who finds no row takes the function for unreachable, when it was only overlooked.",
    remedy="Add the missing functions, or say how many of them the table covers.",
)
def coverage_claim(facts: Facts) -> Iterator[Problem]:
    for place, match, section in _statements(facts, _COVERS_ALL):
        listed = {word for span in re.findall(r"`([^`]++)`", section) for word in re.findall(r"\w+", span)}
        for path, names in _names_by_header(facts, [facts.resolver.resolve(match[1])]).items():
            if missing := sorted(names - listed):
                shown = ", ".join(f"`{name}`" for name in missing[:_NAMES_SHOWN])
                message = f"The section claims all of `{path}`, and lacks {counted(len(missing), 'function')}"
                ending = ", among them" if len(missing) > _NAMES_SHOWN else ":"
                yield Problem(place, f"{message}{ending} {shown}.", path, related=(Place(path),))


@rule(
    "API.coverage-count",
    SPEC_ERROR,
    summary="A stated number of entry points is the number that a public header declares.",
    why="A wrong total hides how much of the API the model leaves out.",
    remedy="Count the header's functions again, and add rows for the new ones.",
)
def coverage_count(facts: Facts) -> Iterator[Problem]:
    for place, match, section in _statements(facts, _COVERS_SOME):
        public = (path for path in facts.other_files if re.fullmatch(r"(?:include/.*|[^/]*)\.h", path))
        named = map(facts.resolver.resolve, re.findall(_HEADER, section))
        headers = _names_by_header(facts, [*public, *named])
        totals = [*map(len, headers.values()), len(set().union(*headers.values()))]
        stated = int(match[1])
        if headers and all(abs(total - stated) > _TOLERANCE for total in totals):
            path = min(headers, key=lambda header: abs(len(headers[header]) - stated))
            message = f"The model counts {stated} entry points, and `{path}` declares {len(headers[path])}."
            yield Problem(place, message, "total", related=(Place(path),))


def declared_names(header: str) -> set[str]:
    """The public functions and function-like macros of a C header."""
    text = re.sub(_COMMENT, " ", header)
    names = set(re.findall(_MACRO, text))
    text = re.sub(r'\b(?:extern\s*+"C"|namespace[\s\w:]*+)\s*+\{', " ", re.sub(_DIRECTIVE, "", text))
    depth, statement = 0, ""
    for piece in re.findall(r"[{};]|[^{};]++", text):
        if piece not in "{};":
            statement = piece.strip()
            continue
        if piece != "}" and not depth and not re.search(r"\btypedef\b|=", statement):
            called = [name for name in re.findall(_FUNCTION, statement) if not name.isupper()]
            names.update(called[:1])
        depth, statement = max(depth + (piece == "{") - (piece == "}"), 0), ""
    return {name for name in names if not name.startswith("_")}


def _statements(facts: Facts, pattern: str) -> Iterator[tuple[Place, re.Match[str], str]]:
    """Each match in the section on inputs, with that section's text."""
    for section in facts.model.sections:
        if section.role is not Role.INPUTS:
            continue
        text = section.text
        for block in section.blocks:
            for match in re.finditer(pattern, block.text.replace("\n", " "), re.IGNORECASE):
                yield facts.model.place(block.line_at(match.start())), match, text


def _names_by_header(facts: Facts, headers: list[str | None]) -> dict[str, set[str]]:
    found = {path: declared_names(listing.text) for path, listing in facts.source_lines(headers).items()}
    return {path: names for path, names in found.items() if len(names) >= _FEWEST_NAMES}
