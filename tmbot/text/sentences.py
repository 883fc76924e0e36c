"""Where sentences end."""

import re

_END = re.compile(r"[.!?](?:[\"”)*]|\*\*)?(\s++)")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|cf|vs|viz|approx|incl|resp)\.$", re.IGNORECASE)
_MAY_GO_ON = re.compile(r"(?:\betc\.|\bal\.|\.\.|[\"”)])$")  # these end a sentence only before a capital
_LONGEST_ABBREVIATION = 8
_PARAGRAPH_END = r"\n[ \t]*(?:\n|(?=[-*+#>|] |\d{1,3}[.)] ))| \| "


def sentences(text: str) -> list[str]:
    """The sentences of one paragraph, as written. There is always at least one, which may be empty."""
    found, start = [], 0
    for end in _END.finditer(text):
        stop, after = end.span(1)
        tail = max(0, stop - _LONGEST_ABBREVIATION)
        if after == len(text) or _ABBREVIATION.search(text, tail, stop):
            continue
        if not (text[after].islower() and _MAY_GO_ON.search(text, tail, stop)):
            found.append(text[start:stop])
            start = after
    return [*found, text[start:]]


def sentences_of_page(text: str) -> list[str]:
    """Those of any number of paragraphs, each on one line. A list item and a table cell are sentences too."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(_PARAGRAPH_END, text))
    return [sentence for paragraph in paragraphs if paragraph for sentence in sentences(paragraph)]
