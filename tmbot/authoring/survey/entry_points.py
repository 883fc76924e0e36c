"""Where input comes in: routes, listeners, programs, and the most exposed of the public functions."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice

from tmbot.authoring.survey.facts import EntryKind, SeenEntryPoint, is_plain
from tmbot.authoring.survey.interface import BuildFacts, Function
from tmbot.authoring.survey.source import SourceFile
from tmbot.rules.effects import Language

_PROGRAM = (
    r"(?m)^if __name__ == .__main__.|^(?:int |func |(?:async )?fn )?[tw]?main ?\("
    r"|\bpublic static void main\(|\bprocess\.argv\b"
)
# Many a module has a main function only so that its author can try it.
_READS_ARGUMENTS = (
    r"argv\[|\.argv|[aA]rgs[\[(]|\bos\.Args|argparse|getopt|\b(?:click|clap|cobra|flag|stdin)\b"
)
_DECLARES_PROGRAMS = (
    r'\bs?bin_PROGRAMS\b.*|executable ?\([^)]*+|"bin": ?(?:\{[^}]*+|.*)|scripts\][^\[]*+'
    r"|console_scripts[^\]]*+|\bmainClass\b.*"
)
_PROGRAM_FILE = r"(?i)(?:main_*|cli)\.\w+$|(?:^|/)(?:bin|cmd)/"
_LISTENER = (
    r"(?<![\w>.])listen\(\w|\.listen\(|\.serve_forever\(|\bstart_server\(|\bcreateServer\(|\bnet\.Listen\w*+\("
    r"|\bListenAndServe\w*+\(|\b(?:TcpListener|UdpSocket)::bind\(|\bnew ServerSocket\("
)
_ROUTE = (
    r"(?:(?:@\w++|\b(?:app|router|server|mux))\.(?i:route|get|post|put|patch|delete)|\.HandleFunc|\.route"
    r"""|@(?:Get|Post|Put|Delete|Request)Mapping|@Path|#\[(?:get|post|put|delete))\(["'](/[^"'\n]{0,99})["']"""
)
_DECODES = re.compile(
    r"(?-i:(?<![a-z])p|P)arse(?!r)|(?-i:(?<![a-z])l|L)oads?(?-i:(?![a-z]))|decod|deserial|unmarshal|unpack"
    r"|extract|inflat|decompress|uncompress|clean(?!up|er)|sanit|verif|upgrad",
    re.IGNORECASE,
)
_RECEIVES = re.compile(
    r"(?i)(?<!th)read(?!y)|recv|receiv|handle(?!r)|request|fetch|dial|connect(?!ion)|render|process(?!or)"
    r"|open|send"
)
_HOUSEKEEPING = re.compile(
    r"(?:^|_|(?=[A-Z]))(?i:(?:get|set|is|has)(?=\w)|new|init|free|end|reset|close|delete|before|after|teardown"
    r"|internal)(?![a-z])"
)
_MARKED_PRIVATE = r"@(?:api )?private|@internal|doc\(hidden\)"
_DATA = re.compile(
    r"data|input|buf|bytes|str|(?<!con)text|url|uri|path|file|src|source|html|xml|json|reader|body|msg|message|req"
    r"|chunk|header|command|dst",
    re.IGNORECASE,
)
_CARRIERS = frozenset({"Request", "HttpServletRequest", "Reader", "InputStream"})
_C_BYTES = r"\s*+const (?:unsigned )?(?:char|void|uint8_t|Byte\w*+) ?\*"
_NO_OPERAND = frozenset({"self", "cls", "mut", "void", "ctx", "const", "final", "char", "int"})
_TELLING = 3  # the merit of a function that needs no lesser ones beside it
_UNNAMED = "arguments"
_MOST_OF_A_KIND = {EntryKind.ROUTE: 5, EntryKind.LISTENER: 1, EntryKind.FUNCTION: 5, EntryKind.PROGRAM: 2}


def programs_in(sources: Iterable[SourceFile], builds: Iterable[str]) -> Iterator[SeenEntryPoint]:
    """Where there are build files, those that they name. A `main` behind an `#ifdef` is its author's tool."""
    declarations = [" ".join(re.findall(_DECLARES_PROGRAMS, text)) for text in builds]
    declared = set(re.findall(r"[\w-]++", " ".join(declarations)))
    for source in sources:
        name = posixpath.basename(source.path)
        is_offered = re.search(_PROGRAM_FILE, source.path) or name.partition(".")[0] in declared
        if is_offered or (not declarations and any(source.find(_READS_ARGUMENTS))):
            mains = (one.start() for one in source.find(_PROGRAM) if not source.is_optional(one.start()))
            for start in islice(mains, 1):
                yield SeenEntryPoint(name, EntryKind.PROGRAM, _UNNAMED, source.place(start))


def entry_points_of(
    sources: Sequence[SourceFile], functions: Iterable[Function], project: BuildFacts
) -> Iterator[SeenEntryPoint]:
    """A few of each kind."""
    kinds = {
        EntryKind.ROUTE: (point for one in sources for point in _routes(one)),
        EntryKind.LISTENER: (point for one in sources for point in _listeners(one)),
        EntryKind.FUNCTION: _most_exposed(functions, project.advertised),
        EntryKind.PROGRAM: programs_in(sources, project.builds.values()),
    }
    for kind, points in kinds.items():
        names = set()
        for point in points:
            if is_plain(point.name) and point.name not in names:
                names.add(point.name)
                yield point
            if len(names) == _MOST_OF_A_KIND[kind]:
                break


def _routes(source: SourceFile) -> Iterator[SeenEntryPoint]:
    for found in source.find(_ROUTE):
        name = re.sub("<([^>]*)>", r"{\1}", found[1])
        yield SeenEntryPoint(name, EntryKind.ROUTE, "request", source.place(found.start()))


def _listeners(source: SourceFile) -> Iterator[SeenEntryPoint]:
    for found in source.find(_LISTENER):
        name = re.findall(r"(\w+)\(", found[0])[0]
        yield SeenEntryPoint(name, EntryKind.LISTENER, "connection", source.place(found.start()))


def _most_exposed(functions: Iterable[Function], advertised: Set[str]) -> Iterator[SeenEntryPoint]:
    """The most exposed first, as far as names tell."""
    operands = {one: _operand(one.match["parameters"], one.source.language) for one in functions}
    names = {one.name.casefold() for one in operands}

    def merit(function: Function) -> int:
        name, operand = function.name, operands[function]
        # `parse_query` adds little to `parse`.
        is_variant = any(name.casefold()[:end] in names for end in range(5, len(name)))
        is_helper = bool(re.search("util|help|testing", function.source.path.lower()))
        return (
            (5 if _DECODES.search(name) else 3 * bool(_RECEIVES.search(name)))
            + 3 * (name in advertised or f"{function.owner}.{name}" in advertised)
            + 2 * bool(_DATA.search(operand))
            - 2 * (is_helper or (operand == _UNNAMED and not function.owner))
            - 4 * (is_variant or bool(_HOUSEKEEPING.search(name)))
        )

    merits = {one: merit(one) for one in operands}
    best = 0
    for one in sorted(merits, key=lambda one: (-merits[one], len(one.name), len(one.owner))):
        if merits[one] < _TELLING <= best:
            return
        preamble = one.source.text[: one.match.start()].rpartition("\n\n")[2]
        if one.name != "main" and not re.search(_MARKED_PRIVATE, preamble) and one.source.is_code(one.match):
            best = max(best, merits[one])
            name = f"{one.owner}.{one.name}".lstrip(".")
            place = one.source.place(max(one.match.start("name"), one.match.start()))
            yield SeenEntryPoint(name, EntryKind.FUNCTION, operands[one], place, merits[one])


def _operand(parameters: str, language: Language) -> str:
    """The parameter that most looks like data, or else the first."""
    position = -1 if language in (Language.C, Language.JAVA) else 0
    names = []
    for parameter in re.sub(r"<[^<>]*+>|\[[^\[\]]*+\]|'\w++", "", parameters).split(","):
        words = re.findall(r"\b[A-Za-z_]\w*+", parameter.partition("=")[0])
        if words and words[0] != "ctx" and (words := [word for word in words if word not in _NO_OPERAND]):
            if _CARRIERS.intersection(words) or re.match(_C_BYTES, parameter):
                return str(words[position])
            names.append(words[position])
    return next(filter(_DATA.search, names), names[0] if names else _UNNAMED)
