"""One run of the page: what it has written, how to undo that, and whether the files have changed under it."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tmbot.base.errors import InputError
from tmbot.base.files import read_bytes, write_files, writing
from tmbot.base.stored import locked
from tmbot.history.ratifying import with_stored_rulings
from tmbot.review.project import ReviewedProject, stamps_of

MOST_UNDONE = 200  # each holds two copies of a file

Contents = dict[Path, bytes | None]  # None for a file that does not exist


class OutdatedError(InputError):
    """What the page asks for rests on files that have changed since it showed them."""


class Saved(NamedTuple):
    """A decision that was written, and where on the page it was made."""

    step: str
    item: str
    label: str


class Sitting:
    """Not for two threads at once."""

    def __init__(self, root: Path, model_path: str, history: Path) -> None:
        self._source = root, model_path, history
        self.project = ReviewedProject(*self._source)
        self._stamps = stamps_of(self.project.files())
        self._undoable: deque[tuple[Saved, Contents, Contents]] = deque(maxlen=MOST_UNDONE)
        self.originals: Contents = {}  # of each file that was written
        self.revision = 0  # goes up whenever the files change, by whomever
        self.changed_outside: list[str] = []  # the files that last made it go up, if this page did not

    def refresh(self) -> None:
        """Read the files again if another program has changed one. Raises while one cannot be read."""
        now = stamps_of(self.project.files())
        if changed := sorted({file for file, _ in now.items() ^ self._stamps.items()}):
            self._reload()
            self.changed_outside = [self.name_of(file) for file in changed]

    def require(self, revision: int) -> None:
        if revision != self.revision:
            raise OutdatedError(
                "the files have changed since this was shown, so nothing was saved", remedy="Look again."
            )

    @contextmanager
    def saving(self, saved: Saved, files: Iterable[Path]) -> Iterator[None]:
        """Around the writing of these files. If it fails halfway, they are put back."""
        before = contents_of(files)
        try:
            yield
        except BaseException:
            _restore(before)
            raise
        after = contents_of(before)
        self._undoable.append((saved, before, after))
        self.originals = before | self.originals
        self.changed_outside = []
        if self._is_one_ruling(before):
            self._restamp_rulings()
        else:
            self._reload()

    def read_again(self) -> ReviewedProject:
        """In the midst of `saving`, for a second file that depends on the first."""
        return ReviewedProject(*self._source)

    @property
    def last_saved(self) -> Saved | None:
        return self._undoable[-1][0] if self._undoable else None

    def undo(self) -> Saved:
        if not self._undoable:
            raise InputError("there is nothing to undo")
        saved, before, after = self._undoable[-1]
        with ExitStack() as locks:
            for folder in sorted({file.parent for file in before}):
                locks.enter_context(locked(folder))
            if changed := [file for file, content in contents_of(after).items() if content != after[file]]:
                problem = "it has changed since, and undoing would lose that change"
                raise InputError(problem, place=self.name_of(changed[0]), remedy="Use git to go back.")
            _restore(before)
        self._undoable.pop()
        self.changed_outside = []
        if self._is_one_ruling(before):
            project = self.project
            project.take_ruling(
                with_stored_rulings(project.history, project.dataset), project.result(saved.item)
            )
            self._restamp_rulings()
        else:
            self._reload()
        return saved

    def name_of(self, file: Path) -> str:
        root = self.project.tree.root
        return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()

    def _is_one_ruling(self, files: Contents) -> bool:
        """The project takes that in without being read and replayed again."""
        return bool(self.project.dataset.reports) and list(files) == [self.project.rulings_file]

    def _restamp_rulings(self) -> None:
        file = self.project.rulings_file
        self._stamps.pop(file, None)
        self._stamps |= stamps_of([file])
        self.revision += 1

    def _reload(self) -> None:
        # Stamped before they are read, so that a change in between is noticed next time.
        stamps = stamps_of(self.project.files())
        self.project = self.read_again()
        self._stamps = {
            file: stamps.get(file, stamp) for file, stamp in stamps_of(self.project.files()).items()
        }
        self.revision += 1


def contents_of(files: Iterable[Path]) -> Contents:
    return {file: read_bytes(file) if file.is_file() else None for file in files}


def _restore(contents: Contents) -> None:
    now = contents_of(contents)
    write_files({file: was for file, was in contents.items() if was is not None and was != now[file]})
    for file in (file for file, was in contents.items() if was is None):
        with writing(file):
            file.unlink(missing_ok=True)
