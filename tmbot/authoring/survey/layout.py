"""Which files are the product, and how they fall into components."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from tmbot.authoring.survey.facts import Aside, AsideKind, is_plain
from tmbot.base.paths import VENDORED_FOLDERS
from tmbot.base.text import fold
from tmbot.rules.effects import is_shipped

CORE = "core"

_FOLDERS = {
    AsideKind.VENDORED: " ".join(VENDORED_FOLDERS),
    AsideKind.EXAMPLES: "example examples sample samples demo demos contrib",
    AsideKind.TESTS: "t test tests testing testdata spec fuzz fuzzing bench benches benchmark benchmarks",
    AsideKind.TOOLING: "doc docs script scripts devtools cmake m4",
}
_KINDS = {name: kind for kind, names in _FOLDERS.items() for name in names.split()}
_DOMAINS = ("com", "org", "net")  # `com/example` is a Java package, and no sample
_NOT_A_PART = frozenset({"include", "src", "lib", "source", "main"})
_TEST_OR_GENERATED = re.compile(r"(?:^|/)test(?:app|suite|s)?\.\w+$|\.(?:min|d|config)\.\w+$|(?:^|/)\.")
_MOST_PARTS = 4  # each adds eight rows to the matrix
_FEWEST_FILES = 2
_DOMINANT_SHARE = 0.7


def aside_of(path: str) -> Aside | None:
    folders = path.split("/")[:-1]
    for depth, folder in enumerate(folders, 1):
        is_package = folder == "example" and depth > 1 and folders[depth - 2] in _DOMAINS
        if (kind := _KINDS.get(fold(folder))) and not is_package:
            return Aside("/".join(folders[:depth]), kind)
    return None


def asides_of(paths: Iterable[str]) -> tuple[Aside, ...]:
    """The shallowest first."""
    found = {aside for path in paths if (aside := aside_of(path)) and is_plain(aside.folder)}
    return tuple(sorted(found, key=lambda aside: (aside.folder.count("/"), aside.folder)))


def is_product(path: str) -> bool:
    return not aside_of(path) and is_shipped(posixpath.basename(path)) and not _TEST_OR_GENERATED.search(path)


def split_into_components(paths: Sequence[str]) -> dict[str, list[str]]:
    """The largest folders at the depth where the tree first branches. The rest is the core."""
    parts: dict[str, list[str]] = {}
    for folder, files in _branches(paths)[:_MOST_PARTS]:
        name = "-".join(re.findall("[a-z0-9]+", folder.lower()))
        if name and name not in (CORE, *parts):
            parts[name] = files
    taken = {path for files in parts.values() for path in files}
    if (rest := [path for path in paths if path not in taken]) or not parts:
        parts[CORE] = rest
    return dict(sorted(parts.items(), key=lambda part: -len(part[1])))


def _branches(paths: Sequence[str]) -> list[tuple[str, list[str]]]:
    depth = 0
    while True:
        groups = defaultdict(list)
        for path in paths:
            if len(folders := path.split("/")[:-1]) > depth:
                groups[folders[depth]].append(path)
        ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
        if not ranked or len(ranked[0][1]) < _DOMINANT_SHARE * len(paths):
            return [one for one in ranked if len(one[1]) >= _FEWEST_FILES and one[0] not in _NOT_A_PART]
        paths, depth = ranked[0][1], depth + 1
