"""Keeping the counts, the corrections, the sidecar and the export in step with an edit of the prose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from tmbot.base.finding import Edit, Finding, Severity
from tmbot.base.place import Place
from tmbot.base.tree import EditedTree, Tree
from tmbot.model.correcting import following_edit
from tmbot.model.reading import read_model
from tmbot.model.threat_model import CORRECTIONS_PATH, ThreatModel
from tmbot.model.vocabulary import Basis, Dialect
from tmbot.rules.fixes import apply_edits
from tmbot.rules.prose.provenance import recount
from tmbot.rules.validation import Severities, validate
from tmbot.sidecar.export.rules import regenerate
from tmbot.sidecar.following import follow
from tmbot.sidecar.links import links_of


class EditedModel:
    """A model with edits laid over it, in memory alone. Each step gives a new one.

    edited = EditedModel(tree, model).with_edits(edits).in_step()
    if not edited.new_errors():
        write(edited.files)
    """

    def __init__(self, tree: Tree, original: ThreatModel, files: Mapping[str, bytes] | None = None) -> None:
        self._tree, self._original = tree, original
        self.files = files or {}  # the new content of each file that changes

    @cached_property
    def tree(self) -> Tree:
        return EditedTree(self._tree, self.files)

    @cached_property
    def model(self) -> ThreatModel:
        return read_model(self.tree, self._original.path) if self.files else self._original

    def with_edits(self, edits: Iterable[Edit]) -> "EditedModel":
        """The edits are placed by the lines of this one."""
        by_file = defaultdict(list)
        for edit in edits:
            by_file[edit.place.path].append(edit)
        files = {path: apply_edits(self.tree.read(path), own) for path, own in by_file.items()}
        changed = {path: new for path, new in {**self.files, **files}.items() if new != self._tree.read(path)}
        return self if changed == self.files else EditedModel(self._tree, self._original, changed)

    def in_step(self, confirmed: Mapping[str, str] | None = None) -> "EditedModel":
        """Call it once, after all edits of the prose. `confirmed`: the month of each question settled."""
        edited = self.with_edits(recount(self.model, self._counts()))
        if corrections := following_edit(edited.tree, self._original, edited.model):
            edited = edited.with_edits([Edit(Place(CORRECTIONS_PATH), None, corrections)])
        if edited.files and (links := links_of(self._original)):
            text = follow(links, edited.model, confirmed or {})
            edited = edited.with_edits([Edit(Place(links.sidecar.path), None, text)])
            edited = edited.with_edits(regenerate(edited.model))
        return edited

    def new_errors(self, severities: Severities | None = None) -> list[Finding]:
        """Those that the original did not have."""
        if not (errors := validate(self.model, self.tree, severities).of(Severity.ERROR)):
            return []
        old = {
            finding.identity
            for finding in validate(self._original, self._tree, severities).findings
            if finding.severity is Severity.ERROR
        }
        return [finding for finding in errors if finding.identity not in old]

    def breakage(self, severities: Severities | None) -> str:
        """The first of those, as a reason not to write it."""
        errors = self.new_errors(severities)
        return f"it would break `{errors[0].rule}`. {errors[0].message.rstrip('.')}" if errors else ""

    def _counts(self) -> Counter[Basis]:
        """Outside the spec dialect they may be rough, or of something else, so they move with the tags."""
        was, now = (Counter(tag.provenance.basis for tag in one.tags) for one in (self._original, self.model))
        if self.model.dialect is Dialect.SPEC or not self.model.tally:
            return now
        return Counter({basis: getattr(self.model.tally, basis) for basis in Basis}) + now - was
