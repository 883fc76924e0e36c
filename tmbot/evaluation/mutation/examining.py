"""What the rules find in a case."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.base.data import parse_yaml
from tmbot.base.finding import Finding
from tmbot.base.git import Git
from tmbot.base.tree import EditedTree, GitTree, Tree
from tmbot.evaluation.mutation.case import Case, Files
from tmbot.rules.validation import validate
from tmbot.sidecar import compat, read_sidecar, sidecar_of
from tmbot.sidecar.compat.edge import Edge, Project

Compare = Callable[[Tree, Tree, str], Sequence[Finding]]  # what is new from a base to a head, for that model

_BRANCH = "refs/heads/main"


def findings_in(case: Case, compare: Compare) -> Sequence[Finding]:
    """With the rules as they ship: a finding counts though the model suppresses it."""
    if case.dependency:
        return compat.check([_edge(case)])
    if case.base is not None:
        return compare(EditedTree(None, case.base), case.tree, case.path)
    with _tree_of(case) as tree:
        validation = validate(case.model, tree)
    return [*validation.findings, *(entry.finding for entry in validation.suppressed)]


def _edge(case: Case) -> Edge:
    path = case.dependency
    theirs = read_sidecar(parse_yaml(case.tree.read_text(path), path)) if path in case.files else None
    dependency = Project(Path(path).parent.name, theirs, "it has no sidecar")
    return Edge(Project("the model", sidecar_of(case.model)), dependency, "", case.model.place())


@contextmanager
def _tree_of(case: Case) -> Iterator[Tree]:
    if case.commit is None:
        yield case.tree
        return
    with TemporaryDirectory(prefix="tmbot-") as scratch:
        git = Git.scratch(Path(scratch))
        git.run("fast-import", "--quiet", stdin=b"".join(map(_commit, (case.commit, case.files))))
        yield GitTree(git, git.text("rev-parse", _BRANCH))


def _commit(files: Files) -> bytes:
    """For `git fast-import`. The date is fixed, so the commit ids in messages are too."""
    head = f"commit {_BRANCH}\ncommitter tmbot <tmbot@example.invalid> 946684800 +0000\ndata 0\ndeleteall\n"
    entries = (
        b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(path), len(content), content)
        for path, content in sorted(files.items())
    )
    return head.encode() + b"".join(entries)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode(errors="surrogateescape"))
