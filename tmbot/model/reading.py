"""From a file to a `ThreatModel`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.base.tree import Tree
from tmbot.model.claim import Claim
from tmbot.model.claims import is_legend, read_entries, read_passages
from tmbot.model.companions import read_export, read_sidecar
from tmbot.model.entries import Entry
from tmbot.model.header import front_parts, read_policy, read_status, read_tally
from tmbot.model.labels import read_labels
from tmbot.model.prose import Prose, parse_prose
from tmbot.model.questions import read_questions
from tmbot.model.threat_model import CORRECTIONS_PATH, Tag, ThreatModel
from tmbot.model.vocabulary import Dialect, Role


def read_model(tree: Tree, path: str, prose: Prose | None = None) -> ThreatModel:
    """Raises InputError if the prose cannot be read. A broken companion is kept, with its error.

    `prose` is that file, if it has been parsed already.
    """
    model = interpret(prose or parse_prose(tree, path))
    if tree.is_file(CORRECTIONS_PATH):
        from tmbot.model.corrections import corrected

        model = corrected(model, tree)
    if any(mark in tag.provenance.detail for tag in model.tags for mark in '"“'):
        from tmbot.model.misquotes import with_misquotes

        model = with_misquotes(model, tree)
    return model._replace(sidecar=read_sidecar(tree, path), export=read_export(tree, path))


def interpret(prose: Prose) -> ThreatModel:
    """What the prose says by itself."""
    path, raw, text, document, outline = prose
    entries = read_entries(outline)
    labels = read_labels(outline.sections, document.tables)
    front = front_parts(outline)
    status, status_line = read_status(front, document.comments)
    policy, policy_line = read_policy(outline, front)
    asked = [entry for entry in entries if entry.part.role is Role.OPEN_QUESTIONS]
    passages = _counted(read_passages(outline, entries, labels, document))
    return ThreatModel(
        path=path,
        raw=raw,
        text=text,
        document=document,
        outline=outline,
        dialect=outline.dialect,
        title=prose.title,
        status=status,
        status_line=status_line,
        policy=policy,
        policy_line=policy_line,
        tally=read_tally(front),
        sections=outline.sections,
        tags=tuple(_tags(entries, outline.dialect)),
        claims=tuple(passage for passage in passages if not passage.aside),
        passages=passages,
        questions=read_questions(asked, outline.dialect, document),
        labels=labels,
    )


def _counted(passages: Iterable[Claim]) -> tuple[Claim, ...]:
    kept, claims, seen = [], 0, Counter[str]()
    for passage in passages:
        copies = seen[passage.text]
        seen[passage.text] += 1
        kept.append(passage._replace(earlier_copies=copies) if copies else passage)
        claims += not passage.aside
        if claims > limits.CLAIMS:
            problem = f"more than the limit of {limits.CLAIMS:,} claims"
            raise InputError(problem, place=passage.place, remedy="Split the model.")
    return tuple(kept)


def _tags(entries: Iterable[Entry], dialect: Dialect) -> Iterator[Tag]:
    for entry in entries:
        if (
            not entry.own_provenance
            or is_legend(entry)
            or (dialect is Dialect.SPEC and entry.part.role is Role.HEADER)
        ):
            continue
        for block, tags in zip(entry.blocks, entry.tags, strict=True):
            line, position = block.line, 0
            for tag in tags:
                line += block.text.count("\n", position, tag.start)
                position = tag.start
                yield Tag(tag.provenance, min(line, block.end_line))
