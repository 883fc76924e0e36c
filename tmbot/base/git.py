"""Running git on a repository that is treated as data."""

import os
import re
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tmbot.base.errors import InputError, StageError
from tmbot.base.text import shorten

REFETCH = "Run `git fetch --refetch --no-filter`, or clone without `--filter`."

_TIMEOUT_SECONDS = 600

# A repository's own config can name programs. These settings outrank it; commands that show
# differences must also pass --no-ext-diff and --no-textconv, and none may read the work tree,
# where filters apply.
_SETTINGS = {
    "safe.directory": "*",
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "log.showSignature": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",  # or a partial clone would fetch through its configured remote
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Set while a hook runs, and would point every command at the hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_INDEX_ENTRY = (
    r"100\d{3} (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)"
)


class GitError(StageError):
    """git is missing, or refused."""


class PartialCloneError(GitError):
    """git would have to fetch, which would run what the repository's config names."""

    def __init__(self) -> None:
        super().__init__("this is a partial clone that lacks some of what tmbot must read", remedy=REFETCH)


class Git(NamedTuple):
    """A repository: the top of a work tree, or a bare folder."""

    folder: Path

    @classmethod
    def around(cls, folder: Path) -> "Git | None":
        """The repository whose work tree holds `folder`. No process is started to find it."""
        folder = folder.resolve()
        return next((cls(top) for top in (folder, *folder.parents) if (top / ".git").exists()), None)

    @classmethod
    def bare_at(cls, folder: Path) -> "Git | None":
        has_layout = (folder / "HEAD").is_file() and all(
            (folder / name).is_dir() for name in ("objects", "refs")
        )
        return cls(folder.resolve()) if has_layout and not (folder / ".git").exists() else None

    @classmethod
    def scratch(cls, folder: Path, borrow: "Git | None" = None) -> "Git":
        """An empty repository to fetch into. It can see the objects of `borrow`, and never its config."""
        folder.mkdir(parents=True, exist_ok=True)
        git = cls(folder)
        git.run("init", "--quiet", "--bare", "--template=")
        if borrow:
            source = borrow.folder / borrow.text("rev-parse", "--git-common-dir")
            (folder / "objects/info/alternates").write_text(f"{source.resolve() / 'objects'}\n")
            if (source / "shallow").is_file():
                (folder / "shallow").write_bytes((source / "shallow").read_bytes())
        return git

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
        allow: int = 0,
    ) -> bytes:
        """`allow` is an exit code that is an answer and no failure, such as 1 from `grep`."""
        import subprocess

        settings = [part for name, value in _SETTINGS.items() for part in ("-c", f"{name}={value}")]
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *settings, *arguments],
                input=stdin,
                capture_output=True,
                env={**inherited, **_ENVIRONMENT, **(environment or {})},
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except OSError as error:
            raise GitError(f"cannot run git: {error.strerror}", remedy="Install git.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {arguments[0]} took more than {_TIMEOUT_SECONDS} seconds") from error
        if done.returncode not in (0, allow):
            if b"promisor remote" in done.stderr:
                raise PartialCloneError
            said = shorten(done.stderr.decode(errors="replace"), 300) or _ending(done.returncode)
            raise GitError(f"git {arguments[0]} failed: {said}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return self.run(*arguments).decode(errors="replace").strip()

    def contents(self, object_ids: Sequence[str]) -> Iterator[bytes | None]:
        """Of each object in turn, with one process. None for one that is missing."""
        output = self.run("cat-file", "--batch", stdin="\n".join(object_ids).encode())
        position = 0
        for _ in object_ids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start + int(size) + 1 if size.isdigit() else start
            yield output[start : position - 1] if size.isdigit() else None

    def missing_objects(self, commit: str) -> set[str]:
        """Those of a commit that a partial clone has not fetched."""
        listing = self.text("rev-list", "--objects", "--missing=print", "--no-walk", "--quiet", commit)
        return {line[1:] for line in listing.split() if line.startswith("?")}

    def untouched_ids(self) -> dict[str, str]:
        """The ids of the files under `folder` whose times and size are as git last saw them.

        `git diff` would say the same, but may run the repository's filters to be sure.
        """
        index = self.folder / self.text("rev-parse", "--git-path", "index")
        listing = os.fsdecode(self.run("ls-files", "-z", "--stage", "--debug"))
        ids = {}
        with suppress(OSError):
            written = index.stat().st_mtime_ns
            for name, path, *recorded in re.findall(_INDEX_ENTRY, listing):
                with suppress(OSError):
                    now = os.lstat(f"{self.folder}/{path}")
                    stamps = (*divmod(now.st_ctime_ns, 10**9), *divmod(now.st_mtime_ns, 10**9), now.st_size)
                    # One that is as new as the index could have been written again in the same tick.
                    if now.st_mtime_ns < written and stamps == tuple(map(int, recorded)):
                        ids[path] = name
        return ids

    def commit_of(self, ref: str) -> str | None:
        """The full id of the commit that `ref` names, if this repository has it."""
        try:
            return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        except GitError:
            return None

    def merge_base(self, one: str, other: str) -> str | None:
        try:
            return self.text("merge-base", "--end-of-options", one, other)
        except GitError:
            return None

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def fetch(self, url: str, ref: str, *, token: str = "", depth: int | None = None) -> str:
        """Fetch one branch, tag or commit as objects, and return its commit. For `scratch` repositories."""
        if ref.startswith(("-", "+", "^")) or ":" in ref:
            raise InputError(f"`{ref}` is not a ref", remedy="Give a branch, a tag or a full commit id.")
        environment = _online(url, token)
        options = [
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            *([f"--depth={depth}"] if depth else []),
        ]
        self.run("fetch", *options, "--end-of-options", url, ref, environment=environment)
        return self.text("rev-parse", "--verify", "FETCH_HEAD^{commit}")

    def remote_head(self, url: str, *, token: str = "") -> str:
        """The commit of a remote's default branch, without fetching it. Empty if it has none."""
        listing = self.run("ls-remote", "--end-of-options", url, "HEAD", environment=_online(url, token))
        lines = (line.partition("\t") for line in listing.decode(errors="replace").splitlines())
        return next((commit for commit, _, ref in lines if ref == "HEAD"), "")


def _ending(status: int) -> str:
    return f"exit status {status}" if status > 0 else (signal.strsignal(-status) or "killed").lower()


def _online(url: str, token: str) -> dict[str, str]:
    return {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", **_authorization(url, token)}


def _authorization(url: str, token: str) -> dict[str, str]:
    """The token as a header for that URL alone, through the environment so that `ps` cannot show it."""
    from base64 import b64encode

    if not token or not url.startswith(("https://", "http://")):
        return {}
    credentials = b64encode(f"x-access-token:{token}".encode()).decode()
    return {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"http.{url}.extraHeader",
        "GIT_CONFIG_VALUE_0": f"Authorization: Basic {credentials}",
    }
