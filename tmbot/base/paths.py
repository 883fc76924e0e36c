"""From a path as a model writes it to the file that it means."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable

# A missing file with one of these suffixes was meant as source. Any other may be a host name or a setting.
CODE_SUFFIXES = frozenset(
    """adb am asm bash bat c cc cjs clj cmake cpp cr cs cxx d dart el erl ex exs f90 fs go gradle groovy h hh
    hpp hrl hs hxx in java jl js jsp jsx kt kts lua m mjs mk ml mm nim pas php pl pm proto ps1 py pyi pyx r rb
    rs s scala sh sol sql svelte swift tcl tf thrift ts tsx v vb vue y zig""".split()  # noqa: SIM905
)
# Without their case and punctuation, as `fold` leaves them.
VENDORED_FOLDERS = frozenset(
    {
        "vendor",
        "vendored",
        "thirdparty",
        "3rdparty",
        "external",
        "extern",
        "deps",
        "nodemodules",
        "sitepackages",
    }
)
PROSE_SUFFIXES = frozenset({"adoc", "asciidoc", "htm", "html", "markdown", "md", "mdx", "pdf", "rst", "txt"})
DATA_SUFFIXES = frozenset(
    {"cfg", "conf", "csv", "ini", "json", "jsonl", "properties", "toml", "tsv", "xml", "yaml", "yml"}
)
_OTHER_SUFFIXES = frozenset({"", "gif", "jpeg", "jpg", "log", "png", "sarif", "svg"})
BUILD_FILES = frozenset(
    """BUILD BUILD.bazel CMakeLists.txt Cargo.toml Containerfile Dockerfile GNUmakefile Gemfile Jenkinsfile
    Makefile Rakefile configure makefile meson.build package.json pom.xml pyproject.toml
    requirements.txt""".split()  # noqa: SIM905
)
ELLIPSES = ("...", "…")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def suffix_of(path: str) -> str:
    stem, _, suffix = name_of(path).rpartition(".")
    return suffix.lower() if stem else ""


def is_code(path: str) -> bool:
    return suffix_of(path) in CODE_SUFFIXES or name_of(path) in BUILD_FILES


def is_file_name(word: str) -> bool:
    return is_code(word) or suffix_of(word) in PROSE_SUFFIXES or suffix_of(word) in DATA_SUFFIXES


def is_source(path: str) -> bool:
    """Code in any language, or a file that builds it; not prose, data or the settings of a tool."""
    if path.startswith("."):
        return False
    suffix = suffix_of(path)
    known = suffix in PROSE_SUFFIXES or suffix in DATA_SUFFIXES or suffix in _OTHER_SUFFIXES
    return not known or name_of(path) in BUILD_FILES


class Resolver:
    """Finds cited paths among `paths`, for a model at `model_path`.

    A path counts from the top of the tree, then from the model's folder. Failing both it is the end of a
    longer path, with `...` for any folders left out. `prefix` is the tree's folder in its repository.
    `written` is the model's other paths: one that it spells out says which of several namesakes it means.
    """

    def __init__(
        self, paths: Iterable[str], model_path: str = "", prefix: str = "", written: Iterable[str] = ()
    ) -> None:
        self._folder = posixpath.dirname(model_path)
        self._prefix = prefix
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            self._by_name[name_of(path)].add(path)
        self._spelled_out = {found[0] for path in set(written) if len(found := self.candidates(path)) == 1}

    def resolve(self, cited: str) -> str | None:
        """The one file that `cited` names. None if it names none, or several."""
        found = self.candidates(cited)
        if len(found) > 1:
            found = [path for path in found if path in self._spelled_out]
        return found[0] if len(found) == 1 else None

    def candidates(self, cited: str) -> list[str]:
        namesakes = self._by_name.get(name_of(cited), set())
        if exact := [path for path in self.readings(cited) if path in namesakes]:
            return exact[:1]
        wanted = cited.split("/")  # a path that opens with `./` or `/` is whole, and so ends no other
        return sorted(path for path in namesakes if _ends_with(path.split("/"), wanted))

    def readings(self, cited: str) -> list[str]:
        """What `cited` would be if it were written in full, likeliest first."""
        from_top = cited.lstrip("/")
        beside = posixpath.join(self._folder, from_top)
        order = (beside, from_top) if cited.startswith(("./", "../")) else (from_top, beside)
        paths = map(posixpath.normpath, (*order, from_top.removeprefix(self._prefix)))
        return [path for path in dict.fromkeys(paths) if path.partition("/")[0] not in (".", "..")]


def _ends_with(parts: list[str], wanted: list[str]) -> bool:
    """Whether a path ends in the wanted parts. Those before an ellipsis need only come in order."""
    cut = max((index + 1 for index, part in enumerate(wanted) if part in ELLIPSES), default=0)
    tail = wanted[cut:]
    if parts[-len(tail) :] != tail:
        return False
    earlier = iter(parts[: -len(tail)])
    return all(part in ELLIPSES or part in earlier for part in wanted[:cut])
