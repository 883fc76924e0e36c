"""Markdown, AsciiDoc and reStructuredText, each read into a `Document`."""

import re

from tmbot.base import limits
from tmbot.base.errors import InputError
from tmbot.model.document import Document

_ASCIIDOC = (".adoc", ".asciidoc")
_RST = (".rst", ".rest", ".rst.txt")
_ONLY_IN_RST = r"(?m)^\.\. (?:[\w-]+::|_[\w -]+:)"  # a directive, or the target of a link
SUFFIXES = (".md", ".markdown", ".mdx", ".txt", *_ASCIIDOC, *_RST)


def markup_of(path: str, text: str) -> str:
    """The name of the file decides. Anything unknown is Markdown, but Sphinx's pages can be `.txt`."""
    name = path.lower()
    if name.endswith(_ASCIIDOC):
        return "asciidoc"
    is_rst = name.endswith(_RST) or (name.endswith(".txt") and re.search(_ONLY_IN_RST, text))
    return "rst" if is_rst else "markdown"


def parse(text: str, path: str) -> Document:
    if text.count("\n") > limits.MODEL_LINES:
        problem = f"the file is longer than the limit of {limits.MODEL_LINES:,} lines"
        raise InputError(problem, place=path, remedy="Check that it is the right file, or split it.")
    markup = markup_of(path, text)
    if markup == "asciidoc":
        from tmbot.model.markup import asciidoc

        return asciidoc.parse(text, path)
    if markup == "rst":
        from tmbot.model.markup import rst

        return rst.parse(text, path)
    from tmbot.model.markup import markdown

    return markdown.parse(text, path)
