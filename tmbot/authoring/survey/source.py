"""A source file, and which of its text is code."""

import re
from collections.abc import Iterator
from functools import cached_property

from tmbot.base.place import Place
from tmbot.rules.effects import Language

_LEXERS = {
    Language.PYTHON: "python",
    Language.JAVASCRIPT: "typescript",
    Language.C: "cpp",
    Language.GO: "go",
    Language.RUST: "rust",
    Language.JAVA: "java",
}
_LONG_LINE = r"(?m)^.{1000,}+"  # minified or generated
_RUST_TESTS = r"(?ms)^#\[cfg\(test\)\]\n(?:pub )?mod \w++ \{.*"
_DIRECTIVE = r"(?m)^[ \t]*+#[ \t]*+(if|el|endif)(?:(?:def|(?:if)?[ \t]++defined)[ \t(]++(\w++))?"


class SourceFile:
    """A lexer is some fifty times slower than a pattern, so it runs only where a pattern has matched."""

    def __init__(self, path: str, text: str, language: Language) -> None:
        self.path, self.language = path, language
        self.text = re.sub(_LONG_LINE, "", text)
        if language is Language.RUST:
            self.text = re.sub(_RUST_TESTS, "", self.text)

    @cached_property
    def code(self) -> str:
        """The text, with spaces for its comments and strings, and for the macros of C."""
        from pygments.lexers import get_lexer_by_name
        from pygments.token import Comment, String, is_token_subtype

        kept = Comment.PreprocFile if self.language is Language.C else Comment.Preproc
        pieces = []
        for _, kind, text in get_lexer_by_name(_LEXERS[self.language]).get_tokens_unprocessed(self.text):
            is_aside = is_token_subtype(kind, Comment) or is_token_subtype(kind, String)
            pieces.append(re.sub(r"\S", " ", text) if is_aside and kind is not kept else text)
        return "".join(pieces)

    def is_code(self, match: re.Match[str]) -> bool:
        """Whether a match in the text begins in code. It may go on into a string, such as a module's name."""
        start = match.end() - len(match[0].lstrip())
        return self.code[start : start + 1] == self.text[start]

    def find(self, pattern: str | re.Pattern[str]) -> Iterator[re.Match[str]]:
        return filter(self.is_code, re.finditer(pattern, self.text))

    def place(self, offset: int) -> Place:
        return Place(self.path, self.text.count("\n", 0, offset) + 1)

    def is_optional(self, offset: int) -> bool:
        """Whether C code is compiled only if some macro is defined."""
        return any(offset in span for span in self._optional)

    @cached_property
    def _optional(self) -> list[range]:
        spans: list[range] = []
        opened: list[int | None] = []
        for found in re.finditer(_DIRECTIVE, self.text) if self.language is Language.C else ():
            if found[1] != "if" and opened and (start := opened.pop()) is not None:
                spans.append(range(start, found.start()))
            if found[1] != "endif":
                opened.append(found.end() if found[2] else None)
        return spans
