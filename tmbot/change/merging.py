"""What a change becomes when it is merged into the tip of its base."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tmbot.base import limits
from tmbot.base.errors import StageError
from tmbot.base.git import Git
from tmbot.base.tree import GitTree, Revision
from tmbot.change.code import CodeChange

_BRANCH = "refs/heads/change"
_AUTHOR = ("-c", "user.name=tmbot", "-c", "user.email=tmbot@example.invalid")


@contextmanager
def merged(code: CodeChange, parted: Revision, tip: str) -> Iterator[tuple[GitTree, GitTree]]:
    """The tip, and the tip with the change. Raises StageError if git cannot merge them.

    It happens in a scratch repository, which runs no merge driver that the project's own names.
    """
    with TemporaryDirectory(prefix="tmbot-") as folder:
        git = Git.scratch(Path(folder), parted.git)
        git.run("fast-import", "--quiet", stdin=b"".join(_commit(code, parted)))
        listing = git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", tip, _BRANCH, allow=1)
        tree, *conflicts = listing.decode(errors="replace").strip().split("\n")
        if conflicts or not tree:
            raise StageError(f"it conflicts in {', '.join(conflicts[:3]) or 'its history'}")
        commit = git.text(*_AUTHOR, "commit-tree", "--no-gpg-sign", "-p", tip, "-m", "Merge", tree)
        yield GitTree(git, tip, parted.prefix), GitTree(git, commit, parted.prefix)


def _commit(code: CodeChange, parted: Revision) -> Iterator[bytes]:
    """For `git fast-import`, since the change may be files that no commit holds yet."""
    yield f"commit {_BRANCH}\ncommitter tmbot <> 0 +0000\ndata 0\nfrom {parted.commit}\n".encode()
    for path in sorted(code.changed - code.head.paths):
        yield b"D %s\n" % _quoted(parted.prefix + path)
    for path, content in code.head.read_many(sorted(code.changed), limits.DATA_BYTES):
        yield b"M 100644 inline %s\ndata %d\n%s\n" % (_quoted(parted.prefix + path), len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
