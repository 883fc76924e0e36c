"""Claims in order of their likeness to a text. Likeness points at a claim; it never closes a report."""

import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from tmbot.model.claim import Claim
from tmbot.text.words import content_words, root

MOST_QUERY_WORDS = 400  # a pasted log must not make the query as long as itself


@dataclass(frozen=True)
class Ranked:
    claim: Claim
    score: float  # BM25: higher is more alike, and comparable only within one ranking


class ClaimIndex:
    """BM25 over claims, by SQLite's FTS5. Threads may share one."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._claims = tuple(claims)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE VIRTUAL TABLE claims USING fts5(words, tokenize='unicode61')")
        self._database.executemany(
            "INSERT INTO claims(rowid, words) VALUES (?, ?)",
            enumerate(" ".join(_roots(claim.text)) for claim in self._claims),
        )

    def rank(self, text: str, limit: int | None = None) -> list[Ranked]:
        """The claims that share a word with the text, best first; equals stay in the model's order."""
        query = _query(text)
        if not query:
            return []
        with self._lock:
            rows = self._database.execute(
                "SELECT rowid, -bm25(claims) AS score FROM claims WHERE claims MATCH ? "
                "ORDER BY score DESC, rowid LIMIT ?",
                (query, -1 if limit is None else limit),
            ).fetchall()
        return [Ranked(self._claims[position], score) for position, score in rows]


@lru_cache(maxsize=1)  # one text is often ranked against several indexes in turn
def _query(text: str) -> str:
    """Each word is letters, digits and points inside quotes, so nothing in the text is query syntax."""
    return " OR ".join(f'"{word}"' for word in islice(dict.fromkeys(_roots(text)), MOST_QUERY_WORDS))


def _roots(text: str) -> Iterator[str]:
    return map(root, content_words(text))
