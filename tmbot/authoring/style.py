"""How a model writes an entry, so that a new one looks like those before it."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import NamedTuple

from tmbot.authoring import wording
from tmbot.model.claim import Claim
from tmbot.model.document import Block, BlockKind
from tmbot.model.markup import markup_of
from tmbot.model.threat_model import ThreatModel
from tmbot.model.vocabulary import Dialect, Disposition
from tmbot.text.phrases import contains_phrase

SYMPTOM = "Violation symptom"

_SERIAL = re.compile(r"(§? ?(?:[A-Z]{1,8}-?){0,2}(?:\d+\.)*)(\d{1,3})((?:[.:)]| [—–-])? |$)")
_MARKED_HEADING = re.compile(r"(?:#+|=+) ")
_ADORNMENT = re.compile(r"([^\w\s])\1{2,}\s*")
_LABELS = {SYMPTOM: "Violation symptoms?|Violation|Symptoms?"}
_COLUMNS = {SYMPTOM: "symptom, violation", "Voided by": "voided", "False friend": "false friend"}


class NewClaim(NamedTuple):
    disposition: Disposition  # a property, or a disclaimer
    name: str  # its id, where the model has ids
    text: str  # whole sentences, on one line
    provenance: str  # such as `maintainer, 2026-03`; with none, it has no tag
    details: Mapping[str, str] = {}  # by label, such as SYMPTOM
    components: tuple[str, ...] = ()  # all that are in scope, if none
    title: str = ""


class Style:
    """That of `alike`, the entries that a new one follows. With none, a plain list in the file's markup."""

    def __init__(self, model: ThreatModel, path: str, alike: Sequence[Claim] = ()) -> None:
        self._model, self._alike = model, alike
        self._markup = markup_of(path, model.text)
        self._blocks = wording.blocks_in(model, alike[-1].place) if alike else []
        self._lines = (
            model.source(alike[-1].place) if alike else ["* " if self._markup == "asciidoc" else "- "]
        )
        self._source = "\n".join(line for claim in reversed(alike) for line in model.source(claim.place))
        around = [block for claim in alike for block in wording.blocks_in(model, claim.place)]
        self._width = wording.width_of(model, around or model.document.blocks)
        self._kind = self._blocks[0].kind if alike else BlockKind.ITEM

    @property
    def gap(self) -> str:
        """What stands between two entries."""
        if not self._alike:
            return "\n"
        is_spaced = len(self._alike) > 1 and not self._model.lines[self._blocks[0].line - 2].strip()
        return "\n\n" if is_spaced or self._kind in (BlockKind.PARAGRAPH, BlockKind.HEADING) else "\n"

    def entries(self, claims: Sequence[NewClaim]) -> str:
        write = self._row if self._kind is BlockKind.ROW else self._entry
        return self.gap.join(write(new, step) for step, new in enumerate(claims, 1))

    def _entry(self, new: NewClaim, step: int) -> str:
        title, text = f"{self._serial(step)}{new.title}", self._code(new.text)
        marker = wording.next_marker(self._lines[0], step) if self._kind is BlockKind.ITEM else ""
        margin = re.sub(r"[^\s>]", " ", marker)
        heading, lead = "", ""
        if self._kind is BlockKind.HEADING:
            heading = f"{heading_like(self._model, self._blocks[0], self._code(title))}\n\n"
            if len(self._blocks) > 1 and self._blocks[1].kind is BlockKind.ITEM:
                marker = wording.next_marker(self._model.lines[self._blocks[1].line - 1], 0)
                margin = " " * len(marker)
        elif self._model.dialect is Dialect.SPEC:
            components = f" ({self._code(_names(new.components))})" if new.components else ""
            has_ids = not (self._alike and new.title) or "**`" in self._lines[0]
            lead = f"{self._bold(f'`{new.name}`' if has_ids else title)}{components}: "
            text = f"{new.title}. {text}" if has_ids and new.title else text
        elif new.title:
            lead = f"{self._lead(title)} "
        else:
            lead = self._serial(step)
        runs = [(marker, lead)]
        details = {
            "Property": text,
            **{label: f"{self._code(value)}." for label, value in new.details.items()},
        }
        if new.provenance:
            details["Provenance"] = wording.tag(self._model, new.provenance)
        for label, value in details.items():
            bullet, written = self._label(label)
            if bullet:
                runs.append((bullet, f"{written}{value} "))
            else:
                runs[-1] = (runs[-1][0], f"{runs[-1][1]}{written}{value} ")
        return heading + "\n".join(
            wording.wrapped(run.strip(), self._width, opening, " " * len(opening) if index else margin)
            for index, (opening, run) in enumerate(runs)
            if run
        )

    def _label(self, label: str) -> tuple[str, str]:
        """The bullet before it, if it has a line of its own, and the label as it is written."""
        names = _LABELS.get(label, label)
        own = re.search(
            rf"(?m)(^ *[-+*]+ +)?(?<![\w*])(([*_]*)(?:{names})(?::\3|\3:|\.\3(?<=[*_])))", self._source
        )
        if own:
            return own[1] or "", f"{own[2]} "
        if label in ("Property", "Provenance"):
            return "", ""
        mark = "_" if self._markup == "asciidoc" else "*"
        is_spec = self._model.dialect is Dialect.SPEC
        return "", f"{mark}{label}{mark}: " if is_spec else f"{mark}{label.removesuffix(' symptom')}:{mark} "

    def _lead(self, title: str) -> str:
        """In bold, with the mark after it that the others have."""
        own = re.search(r"(?s)(\*\*|__|\*)\S.*?([.:]?)\1([.:]| [—–-](?= ))?", "\n".join(self._lines))
        has_lead = bool(self._blocks and self._blocks[0].lead)
        inside, outside = (own[2], own[3] or "") if own and has_lead else ("", "")
        return self._bold(title + (inside if inside or outside else ".")) + outside

    def _row(self, new: NewClaim, step: int) -> str:
        """What has no column of its own goes with the text."""
        columns = self._blocks[0].columns or ("",) * len(self._blocks[0].cells)
        row = dict.fromkeys(range(len(columns)), "")

        def put(phrases: str, value: str) -> bool:
            free = (at for at in row if not row[at] and contains_phrase(columns[at], phrases))
            if value and (index := next(free, None)) is not None:
                row[index] = value
                return True
            return False

        row[0] = self._serial(step).strip()
        put("^ name $", new.title)
        put("^ id $, ^ name $", f"`{new.name}`")
        put("component", _names(new.components))
        tag = wording.tag(self._model, new.provenance) if new.provenance else ""
        rest = [
            f"{label}: {value}."
            for label, value in new.details.items()
            if not put(_COLUMNS.get(label, label.lower()), value) and label == SYMPTOM
        ]
        text = " ".join(filter(None, [new.text, *rest, "" if put("provenance", tag) else tag]))
        if new.title and new.title not in row.values():
            has_both = sum(not cell for cell in row.values()) > 1 and put(
                "description, statement, meaning, detail", text
            )
            text = new.title if has_both else f"{self._bold(f'{new.title}.')} {text}"
        index = next((at for at, cell in row.items() if not cell), len(row) - 1)
        row[index] = f"{row[index]} {text}".strip()
        return self._drawn([self._code(cell) or "—" for cell in row.values()])

    def _drawn(self, cells: Sequence[str]) -> str:
        first = self._lines[0]
        indent = first[: len(first) - len(first.lstrip())]
        if first.lstrip().startswith("<"):
            inner = (re.sub(r"\*+", "", html.escape(cell, quote=False)) for cell in cells)
            return f"{indent}<tr>{''.join(f'<td>{cell}</td>' for cell in inner)}</tr>"
        if first.lstrip().startswith("* -"):
            return f"{indent}* - " + f"\n{indent}  - ".join(cells)
        if self._markup == "rst":
            return _grid_row(self._model.lines[self._blocks[0].end_line], cells)
        cells = list(map(wording.in_a_cell, cells))
        if self._markup == "asciidoc":
            return ("\n" if len(self._lines) > 1 else " ").join(f"| {cell}" for cell in cells)
        return f"{indent}| {' | '.join(cells)} |"

    def _serial(self, step: int) -> str:
        """The id after the highest of the model's, such as `P12. `."""
        if not (self._alike and (last := serial_of(self._model, self._alike[-1]))):
            return ""
        serials = (serial_of(self._model, claim) for claim in self._model.claims)
        highest = max(int(one[2]) for one in serials if one and (one[1], one[3]) == (last[1], last[3]))
        return f"{last[1]}{highest + step:0{len(last[2]) if last[2][0] == '0' else 1}}{last[3] or ' '}"

    def _bold(self, text: str) -> str:
        mark = "*" if self._markup == "asciidoc" else "**"
        return f"{mark}{text.replace('`', '') if self._markup == 'rst' else text}{mark}"

    def _code(self, text: str) -> str:
        return re.sub("`+", "``", text) if self._markup == "rst" else text


def serial_of(model: ThreatModel, claim: Claim) -> re.Match[str] | None:
    """The number that opens it, apart from that of its list: what precedes it, its digits, what follows."""
    first = wording.blocks_in(model, claim.place)[0]
    return _SERIAL.match(first.cells[0] if first.cells else first.text)


def heading_like(model: ThreatModel, heading: Block, title: str) -> str:
    """Of the same rank, and marked in the same way."""
    above, line, below = ["", *model.lines, ""][heading.line - 1 : heading.line + 2]
    if marked := _MARKED_HEADING.match(line):
        return f"{marked[0]}{title}"
    if _ADORNMENT.fullmatch(line):
        above, below = line, line
    if _ADORNMENT.fullmatch(below):
        rule = below[0] * len(title)
        return "\n".join([rule, title, rule] if above.strip() == below.strip() else [title, rule])
    if element := re.match(r"\s*<(h\d)", line):
        return f"<{element[1]}>{html.escape(title)}</{element[1]}>"
    return f"{title}::" if line.endswith("::") else f"**{title}**"


def _grid_row(border: str, cells: Sequence[str]) -> str:
    """With the border above it, since it goes between the last row and the border below that."""
    widths = [max(len(part) - 2, 1) for part in border.strip().strip("+").split("+")]
    columns = (wrap(cell, width, break_on_hyphens=False) for cell, width in zip(cells, widths, strict=False))
    lines = (" | ".join(map(str.ljust, parts, widths)) for parts in zip_longest(*columns, fillvalue=""))
    return "\n".join([border, *(f"{border.partition('+')[0]}| {line} |" for line in lines)])


def _names(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)
