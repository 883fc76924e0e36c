"""A question for a language model, and what came of it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tmbot.base.digest import fingerprint

Schema = Mapping[str, Any]
TEXT: Schema = {"type": "string"}

_BYTES_PER_TOKEN = 3  # English takes about 4 and code about 3, so this errs towards more tokens


def _no_objection(value: Mapping[str, Any]) -> str:
    return ""


@dataclass(frozen=True)
class Prompt:
    instructions: str  # tmbot's own words, and nobody else's
    material: str  # everything that others wrote, each piece through `quoted`
    schema: Schema
    repeat: int = 0  # another number asks again, where the same one is answered from the cache
    reply_tokens: int = 0  # 0: the usual share of the context. A limit that the user sets outranks it.
    shared: str = ""  # material that comes first and that other prompts have too, for the server to cache
    is_private: bool = False  # the answer may quote what is not public, so it is never cached
    is_slow: bool = False  # the answer is a whole document
    is_lenient: bool = False  # `objection` checks the answer's shape too, and forgives more than the schema
    # Says what is wrong with an answer that fits the schema. It is asked for once more, and then fails.
    objection: Callable[[Mapping[str, Any]], str] = field(default=_no_objection, compare=False)

    @property
    def all_material(self) -> str:
        return f"{self.shared}\n\n{self.material}" if self.shared else self.material

    @property
    def tokens(self) -> int:
        return tokens_in(self.instructions + self.shared + self.material + json.dumps(self.schema))


@dataclass(frozen=True)
class Answer:
    """A value that fits the prompt's schema, or why there is none."""

    value: Mapping[str, Any] = field(default_factory=dict)
    failure: str = ""
    tokens: int = field(default=0, compare=False)  # what it cost; nothing, from the cache


def object_of(**properties: Schema) -> Schema:
    """The one shape of object that both providers enforce: every field required, and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def quoted(kind: str, text: str) -> str:
    """The text between tags that it cannot forge, since they hold its own digest."""
    text = text.replace("<|", "< |")  # local servers read `<|…|>` as the end of a turn
    tag = f"{kind}-{fingerprint(text)}"
    return f"<{tag}>\n{text}\n</{tag}>"


def tokens_in(text: str) -> int:
    """An estimate that needs no tokenizer."""
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN + 1
