"""Where input comes into a source file, as far as its text shows."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Set
from itertools import islice

from tmbot.authoring.survey.facts import EntryKind, SeenEntryPoint, is_plain
from tmbot.base.place import Place
from tmbot.rules.effects import Language

_PARAMETERS = r"\((?P<parameters>[^()]{0,300}+)"
_FUNCTIONS = {
    Language.PYTHON: rf"^(?: {{4}})?(?:async )?def (?P<name>[a-zA-Z]\w*+){_PARAMETERS}",
    Language.JAVASCRIPT: r"^(?:export (?:default )?(?:async )?function\*? ?|(?:async )?function "
    r"|module\.exports = (?:async )?function "
    r"|export const |(?:module\.)?exports\.|\w++\.(?:prototype\.)?| {2}(?:static |async )?)"
    r"(?!(?:if|for|while|switch|catch|function|return|constructor|exports)\b)(?P<name>[a-zA-Z]\w*+)"
    rf"(?: = (?:async )?(?:function ?\w*+)?)? ?{_PARAMETERS}\)[^;\n]{{0,80}}\{{$",
    Language.C: r"^(?!static|typedef|return)(?:\w[\w *&:]{0,80}[ *&])?"
    rf"(?P<name>[a-zA-Z]\w*+) ?{_PARAMETERS}",
    Language.GO: rf"^func (?:\(\w*+ ?\*?[A-Z][^()]{{0,80}}\) )?(?P<name>[A-Z]\w*+){_PARAMETERS}",
    Language.RUST: rf"^ {{0,4}}pub (?:async |unsafe )?fn (?P<name>\w++)(?:<[^(\n]{{0,99}}>)?{_PARAMETERS}",
    Language.JAVA: rf"^[ \t]{{0,4}}public [^(=\n]{{1,99}} (?P<name>[a-z]\w*+){_PARAMETERS}",
}
# It has no name but its file's.
_DEFAULT_EXPORT = (
    rf"^(?:module\.exports = |export default )(?:async )?(?:function)? ?{_PARAMETERS}\) ?(?:\{{|=>)"
)
_PROGRAM = (
    r"^if __name__ == .__main__.|^#!.{0,40}\bnode\b|^(?:int |func |(?:async )?fn )?main ?\("
    r"|\bpublic static void main\("
)
# Many a module has a main function only so that its author can try it.
_READS_ARGUMENTS = (
    r"argv\[|\.argv|[aA]rgs[\[(]|\bos\.Args|argparse|getopt|\b(?:click|clap|cobra|flag|stdin)\b"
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
_TAKES_INPUT = re.compile(
    r"pars(?!er)|load|decod|deserial|unmarshal|unpack|extract|inflat|decompress|read|recv|receiv|handle|upgrade"
    r"|request|fetch|dial|connect|clean|sanit|verif|render|process|open|send|redirect",
    re.IGNORECASE,
)
_DATA = re.compile(
    r"data|input|buf|bytes|str|text|url|uri|path|file|src|source|html|xml|json|reader|body|msg|message|req"
    r"|chunk|header|command|dst",
    re.IGNORECASE,
)
_CARRIERS = frozenset({"Request", "HttpServletRequest", "Reader", "InputStream"})
_NO_OPERAND = frozenset({"self", "cls", "mut", "void", "ctx", "const", "final"})
_UNNAMED = "arguments"
_MOST_IN_A_FILE = 200
_MOST_OF_A_KIND = {EntryKind.ROUTE: 5, EntryKind.LISTENER: 1, EntryKind.PROGRAM: 2, EntryKind.FUNCTION: 5}


def entry_points_in(path: str, code: str, language: Language) -> Iterator[SeenEntryPoint]:
    """`code` is without its comments."""

    def place(match: re.Match[str]) -> Place:
        return Place(path, code.count("\n", 0, match.start()) + 1)

    for match in islice(re.finditer(_ROUTE, code), _MOST_IN_A_FILE):
        yield SeenEntryPoint(re.sub("<([^>]*)>", r"{\1}", match[1]), EntryKind.ROUTE, "request", place(match))
    if found := re.search(_LISTENER, code):
        name = re.findall(r"(\w+)\(", found[0])[0]
        yield SeenEntryPoint(name, EntryKind.LISTENER, "connection", place(found))
    found = re.search(_PROGRAM, code, re.MULTILINE)
    if found and (re.search(_PROGRAM_FILE, path) or re.search(_READS_ARGUMENTS, code)):
        yield SeenEntryPoint(posixpath.basename(path), EntryKind.PROGRAM, _UNNAMED, place(found))
    if language is Language.JAVASCRIPT and (found := re.search(_DEFAULT_EXPORT, code, re.MULTILINE)):
        name = posixpath.splitext(posixpath.basename(path))[0]
        yield SeenEntryPoint(name, EntryKind.FUNCTION, _operand(found["parameters"], language), place(found))
    for match in islice(re.finditer(_FUNCTIONS[language], code, re.MULTILINE), _MOST_IN_A_FILE):
        if match["name"] != "main" and not match["name"].isupper():
            operand = _operand(match["parameters"], language)
            yield SeenEntryPoint(match["name"], EntryKind.FUNCTION, operand, place(match))


def most_exposed(points: Iterable[SeenEntryPoint], advertised: Set[str]) -> list[SeenEntryPoint]:
    """A few of each kind. `advertised` holds the names that the README or a public header shows."""

    def merit(point: SeenEntryPoint) -> int:
        is_private = bool(
            re.search(r"(?:^|/)(?:_[a-z]|internal/)|util|help|testing", point.place.path.lower())
        )
        takes_input, takes_data = bool(_TAKES_INPUT.search(point.name)), bool(_DATA.search(point.operand))
        is_private = is_private or point.operand == _UNNAMED
        return 3 * takes_input + 3 * (point.name in advertised) + 2 * takes_data - 2 * is_private

    best: dict[str, SeenEntryPoint] = {}
    for point in sorted(points, key=lambda one: (-merit(one), len(one.name), one.place)):
        name = point.name.casefold()
        # `parse_query` adds little to `parse`.
        is_variant = point.kind is EntryKind.FUNCTION and any(
            name[:end] in best for end in range(5, len(name))
        )
        if is_plain(name) and not is_variant:
            best.setdefault(name, point)
    return [
        point
        for kind, most in _MOST_OF_A_KIND.items()
        for point in [one for one in best.values() if one.kind is kind][:most]
    ]


def _operand(parameters: str, language: Language) -> str:
    """The parameter that most looks like data, or else the first."""
    position = -1 if language in (Language.C, Language.JAVA) else 0
    names = []
    for parameter in re.sub(r"<[^<>]*+>|\[[^\[\]]*+\]|'\w++", "", parameters).split(","):
        words = re.findall(r"\b[A-Za-z_]\w*+", parameter.partition("=")[0])
        if words and words[0] != "ctx" and (words := [word for word in words if word not in _NO_OPERAND]):
            if _CARRIERS.intersection(words):
                return str(words[position])
            names.append(words[position])
    return next(filter(_DATA.search, names), names[0] if names else _UNNAMED)
