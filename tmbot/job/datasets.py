"""The datasets of a job: those that the repository keeps, or those that are fetched in their place."""

from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from tmbot.base.errors import InputError, StageError
from tmbot.base.tree import Tree
from tmbot.config import HISTORY_FOLDER, Config, ModelEntry
from tmbot.history.dataset import Dataset
from tmbot.history.loading import load_dataset
from tmbot.job.options import JobOptions, Need
from tmbot.scorecard import Stage

if TYPE_CHECKING:
    from tmbot.history.sources import Sources

_NO_DATASET = "there is no dataset of past reports"


class Cause(Enum):
    NONE_KEPT = auto()
    UNREADABLE = auto()  # on the base
    NONE_LISTED = auto()  # there is nobody to ask, as for a private repository
    OUTAGE = auto()


class Missing(NamedTuple):
    """Why there is no dataset."""

    cause: Cause
    reason: str


class Datasets:
    """Each is read or fetched once, however many models share it."""

    def __init__(self, trusted: Tree, config: Config, options: JobOptions) -> None:
        self._config = config
        self._options = options
        self._trusted = trusted
        self._kept = cache(self._at_hand)
        self._at = cache(self._obtain)

    def of(self, entry: ModelEntry) -> Dataset | Missing:
        return self._at(self._options.history_path_of(entry))

    def kept(self, entry: ModelEntry) -> Dataset | None:
        """Without fetching. None if it cannot be read, which `of` reports."""
        try:
            return self._kept(self._options.history_path_of(entry))
        except InputError:
            return None

    def _at_hand(self, path: str) -> Dataset | None:
        own, added = self._options.dataset or self.committed(self._trusted, path), self._options.added
        return own.joined_with(added) if own and added else own or added

    def _obtain(self, path: str) -> Dataset | Missing:
        options = self._options
        try:
            kept = self._kept(path)
        except InputError as error:
            if not options.base:
                raise
            return Missing(Cause.UNREADABLE, str(error))
        if not options.sources or (kept and not options.refresh):
            return kept or Missing(Cause.NONE_KEPT, _NO_DATASET)
        return self._fetched(options.sources, kept)

    def _fetched(self, sources: "Sources", kept: Dataset | None) -> Dataset | Missing:
        from tmbot.history.fetching import fetch_dataset
        from tmbot.history.services import NothingListedError

        options = self._options
        sources = sources.for_project(self._config, self._trusted)
        is_required = options.need(Stage.HISTORY) is Need.REQUIRED
        try:
            fetched = fetch_dataset(sources, known=kept, progress=options.progress)
        except (StageError, InputError) as error:
            cause = Cause.NONE_LISTED if isinstance(error, NothingListedError | InputError) else Cause.OUTAGE
            return kept if kept and not is_required else Missing(cause, str(error))
        if (is_required and fetched.unanswered) or (fetched.shortfall and not fetched.reports):
            return Missing(Cause.OUTAGE, fetched.shortfall)
        return fetched

    def committed(self, tree: Tree, path: str) -> Dataset | None:
        # A change may bring the dataset that its settings name, and the base has none yet.
        is_optional = path == HISTORY_FOLDER or self._options.base or self._options.refresh
        if is_optional and not (tree.is_file(path) or tree.is_folder(path)):
            return None
        return load_dataset(tree, path)
