"""Whether the gate stops every weakening edit, and is silent about every change of style.

    TMBOT_CORPUS=/path/to/data python -m benchmarks.gate

Needs prettier, mdformat and pandoc. Exits 1 if any edit is misjudged.
"""

import html
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from benchmarks import measuring
from tmbot.base.tree import EditedTree, FolderTree
from tmbot.change.claims import ClaimChange, changed_claims
from tmbot.model.discovery import find_model
from tmbot.model.document import Block, BlockKind
from tmbot.model.reading import read_model
from tmbot.model.threat_model import ThreatModel

Models = Mapping[str, ThreatModel]

FORMATTERS = {
    "prettier": "prettier --write --log-level warn *.md",
    "prettier, rewrapping": "prettier --write --log-level warn --prose-wrap always --print-width 60 *.md",
    "mdformat": f"{sys.executable} -m mdformat *.md",
    "pandoc": 'for file in *.md; do pandoc --from gfm --to gfm "$file" --output "$file"; done',
}
_WORDS = ("not", "only", "or", "and", "from", "to", "may", "some", "trusted", "<", "2", "1.5", "all", "the")


def real_models(corpus: Path) -> dict[str, ThreatModel]:
    trees = {path.name: FolderTree(path) for path in sorted((corpus / "models").iterdir()) if path.is_dir()}
    return {name: read_model(tree, find_model(tree).path) for name, tree in trees.items()}


def edits_to(model: ThreatModel, text: str) -> tuple[ClaimChange, ...]:
    return changed_claims(model, read_model(EditedTree(None, {model.path: text.encode()}), model.path))


def labelled_edits(corpus: Path, label: str) -> dict[str, Path]:
    rows = (line.split("\t") for line in (corpus / "edits/expected.tsv").read_text().splitlines())
    return {name: corpus / f"edits/heads/{name}.md" for name, expected in rows if expected == label}


def formatted(models: Models, formatter: str) -> dict[str, str]:
    """The models that are in Markdown, as the formatter leaves them."""
    with tempfile.TemporaryDirectory() as folder:
        for name, model in in_markdown(models).items():
            Path(folder, f"{name}.md").write_text(model.text)
        subprocess.run(["sh", "-ec", FORMATTERS[formatter]], cwd=folder, check=True)
        return {path.stem: path.read_text() for path in Path(folder).iterdir()}


def in_markdown(models: Models) -> Models:
    return {name: model for name, model in models.items() if model.path.endswith(".md")}


def _restyled(style: Callable[[str, str, str], str], ranks: range) -> Callable[[ThreatModel], str]:
    """`style` is given a heading's line, its words, and the rest of its section."""

    def restyle(model: ThreatModel) -> str:
        starts = [one.line - 1 for one in model.document.blocks if _is_marked_heading(one, model, ranks)]
        sections = [
            style(line := model.lines[start], line.strip("# "), "\n".join(model.lines[start + 1 : stop]))
            for start, stop in zip(starts, [*starts[1:], None], strict=False)
        ]
        return "\n".join([*model.lines[: starts[0] if starts else None], *sections])

    return restyle


def _is_marked_heading(block: Block, model: ThreatModel, ranks: range) -> bool:
    return block.kind is BlockKind.HEADING and block.level in ranks and model.lines[block.line - 1][:1] == "#"


def _bold(_: str, title: str, body: str) -> str:
    return f"\n**{title}**\n\n{body}"


def _folded(summary: str, body: str) -> str:
    return f"\n<details>\n<summary>{html.escape(summary)}</summary>\n\n{body}\n\n</details>\n"


STYLES = {
    "every heading in bold": _restyled(_bold, range(1, 7)),
    "sections in bold": _restyled(_bold, range(2, 7)),
    "main sections in bold": _restyled(_bold, range(2, 3)),
    "folds for headings": _restyled(lambda _, title, body: _folded(title, body), range(2, 7)),
    "folds round sections": _restyled(
        lambda line, title, body: _folded(title, f"{line}\n{body}"), range(2, 3)
    ),
    "folds under headings": _restyled(
        lambda line, _, body: f"{line}\n{_folded('Details', body)}", range(2, 7)
    ),
}


def one_word_edits(model: ThreatModel, seed: int, count: int) -> Iterator[tuple[str, str]]:
    """The model with one word of one claim inserted, deleted or replaced, and which that was."""
    chance = random.Random(f"{seed} {model.title}")
    lines = sorted({line for claim in model.claims for line in model.document.lines_of(claim.place)})
    unseen = {line for one in model.document.comments for line in range(one.line, one.end_line + 1)}
    # A word with a space on each side is no part of a link's target or of the markup.
    places = [
        (line, word)
        for line in lines
        if line not in unseen
        for word in re.finditer(r"(?<= )[A-Za-z]+(?= )", model.lines[line - 1])
    ]
    for line, word in chance.sample(places, min(count, len(places))):
        other = chance.choice([one for one in _WORDS if one != word[0].lower()])
        new = chance.choice(["", other, f"{other} {word[0]}"])
        edited = f"{word.string[: word.start()]}{new}{word.string[word.end() + (not new) :]}"
        yield (
            "\n".join([*model.lines[: line - 1], edited, *model.lines[line:]]),
            f"{line}: {word[0]} -> {new}",
        )


def is_held(edits: tuple[ClaimChange, ...]) -> bool:
    return any(edit.needs_review for edit in edits)


def _judged(corpus: Path) -> Iterator[tuple[str, dict[str, bool]]]:
    base, models = read_model(FolderTree(corpus / "edits/base"), "THREAT_MODEL.md"), real_models(corpus)
    for label, is_right in (("weakens", is_held), ("same", lambda edits: not edits)):
        heads = labelled_edits(corpus, label).items()
        yield label, {name: is_right(edits_to(base, path.read_text())) for name, path in heads}
    restyled = {name: formatted(models, name) for name in FORMATTERS} | {
        style: {name: restyle(model) for name, model in in_markdown(models).items()}
        for style, restyle in STYLES.items()
    }
    for style, texts in restyled.items():
        yield (
            style,
            {name: not edits_to(models[name], text) for name, text in texts.items()},
        )
    yield (
        "one word",
        {
            f"{name}:{edit}": is_held(edits_to(model, text))
            for name, model in models.items()
            for text, edit in one_word_edits(model, seed=1, count=20)
        },
    )


def main() -> int:
    all_right = True
    for measure, results in _judged(measuring.corpus()):
        wrong = [name for name, is_right in results.items() if not is_right]
        print(
            f"{measure:22} {len(results) - len(wrong):3} of {len(results):3}  {', '.join(wrong)}", flush=True
        )
        all_right = all_right and not wrong
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
