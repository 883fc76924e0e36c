"""Text as tokens, words and stems, and the few classes of word that every reader needs."""

import re
from functools import lru_cache

WORD = r"(?i:(?:ca|wo|sha)?n['’]t\b)|[^\W_]+(?:(?<=\d)\.\d[^\W_]*)*(?!(?<=[nN])['’][tT]\b)"
_PLAIN_WORD = r"[^\W_]++(?:(?<=\d)\.\d[^\W_]*+)*"
_TOKEN = rf"{WORD}|[<>!=]=|\S"
_CAMEL_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"  # `URLs` is one word
_NOT_PLURALS = frozenset({"cors", "https", "this"})
_ENDING_LENGTHS = {"g": 3, "d": 2, "e": 1}  # of -ing, -ed and -e
_ROOT_LENGTH = 6


def word_set(text: str) -> frozenset[str]:
    """A list of words that is written with spaces between them."""
    return frozenset(text.split())


NEGATIONS = word_set("no not never cannot without nor neither none nothing")
CONTRASTS = word_set("unlike rather instead")  # they deny what follows, and not the sentence
EXCEPTIONS = word_set("unless except excluding only but however otherwise")
CONDITIONS = word_set("if when where assuming")
# They say nothing of a text's subject. They do bear on its meaning, so an edit of one is still an edit.
STOP_WORDS = word_set("""
    a about after all also an and any are as at be because been before being between both but by can could did
    do does each either even for from had has have how however i if in into is it its itself just may me might
    more most must my no nor not of on one only or other our out over own same she should since so some such
    than that the their them then there these they this those through to under until up upon us very via was
    we were what when where whether which while who whose why will with within without would you your
""")


def tokens(text: str) -> list[str]:
    """All of the text but its spaces, as written: words, numbers, operators and each other mark."""
    return re.findall(_TOKEN, text)


def word_pattern(text: str) -> str:
    """`1.5` is one word, and `doesn't` is two. Most texts have no `n't`, and a quicker pattern will do."""
    may_contract = "'t" in text or "’t" in text or "'T" in text or "’T" in text
    return WORD if may_contract else _PLAIN_WORD


def written_words(text: str) -> list[str]:
    return re.findall(word_pattern(text), text)


def words(text: str) -> list[str]:
    """Its words and numbers in lower case, with `n't` as `not`."""
    pattern = word_pattern(text)
    found = re.findall(pattern, text.lower())
    return found if pattern is _PLAIN_WORD else list(map(spelt_out, found))


def spelt_out(token: str) -> str:
    """In lower case, with `n't` as `not`."""
    token = token.lower()
    if token.endswith(("n't", "n’t")):
        return "cannot" if token.startswith("ca") else "not"
    return token


def content_words(text: str) -> list[str]:
    """The words that tell its subject, in lower case. `FrameReader` is also `frame` and `reader`."""
    found = []
    for word in written_words(text):
        found.append(spelt_out(word))
        if not (word.islower() or word.istitle()) and len(parts := re.split(_CAMEL_HUMP, word)) > 1:
            found.extend(map(str.lower, parts))
    return [word for word in found if len(word) > 1 and word not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The word without its inflection. Porter's stemmer goes too far: an operator is no operation."""
    word = spelt_out(word)
    if word in NEGATIONS:
        return word
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" and word not in _NOT_PLURALS:
        word = word[:-1]
    if word.endswith(("ing", "ed", "e")) and not word.endswith("eed"):
        ending = _ENDING_LENGTHS[word[-1]]
        word = word[:-ending] if len(word) > ending + 1 else word
    if word in NEGATIONS:  # a note denies nothing
        return f"{word}e"
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1] in "bgmnprt" else word


def root(word: str) -> str:
    """The start of its stem, which `validate` and `validation` share. Good for likeness, never for proof."""
    return stem(word).replace("our", "or")[:_ROOT_LENGTH]


@lru_cache(maxsize=1024)
def topic(text: str) -> frozenset[str]:
    """The roots of what it is about, so that `output-bounds-honored` meets "Output bound honoured"."""
    return frozenset(root(word) for word in words(text) if word not in STOP_WORDS and not is_number(word))


def is_number(word: str) -> bool:
    return word.replace(".", "").isdigit()


def has_negation(text: str) -> bool:
    return not NEGATIONS.isdisjoint(words(text))


def ends_in_denial(text: str) -> bool:
    """Whether it denies what comes next, as "this is not a" and "rather than" do."""
    last = words(re.split(r"[.,;:\n]", text)[-1])[-3:]
    return not (NEGATIONS | CONTRASTS | {"non", "than"}).isdisjoint(last)
