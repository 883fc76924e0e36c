import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmbot.text.phrases import Phrasebook, Sentence, contains_phrase
from tmbot.text.sentences import sentences, sentences_of_page
from tmbot.text.words import content_words, ends_in_denial, has_negation, stem, tokens, topic, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("over > 10 MB", "over < 10 MB"),
        ("at >= 10", "at > 10"),
        ("1.5 GB", "15 GB"),
        ("1.5 GB", "1. 5 GB"),
        ("local and trusted", "local or trusted"),
        ("data from the server", "data to the server"),
    ],
)
def test_what_changes_the_meaning_changes_the_tokens(one, other):
    assert tokens(one) != tokens(other)


@given(st.text())
def test_tokens_lose_nothing_but_spaces(text):
    assert "".join(tokens(text)) == "".join(text.split())


def test_a_contraction_is_spelt_out():
    assert words("It doesn’t, can't and WON'T: v1.2") == ["it", "does", "not", "cannot", "and", "not", "v1.2"]
    assert has_negation("It isn't safe")
    assert not has_negation("A note on knots")


def test_a_denial_reaches_a_few_words_within_its_clause():
    assert ends_in_denial("this is not a ")
    assert ends_in_denial("MODEL-GAP rather than ")
    assert not ends_in_denial("it is not closed, so it is ")


def test_stems_and_topics():
    assert stem("Operators") == stem("operator") != stem("operation")
    assert topic("output-bounds-honored") == topic("The output bound is honoured")
    assert content_words("the FrameReader") == ["framereader", "frame", "reader"]


@pytest.mark.parametrize(
    "expected",
    [
        ["Some input, e.g. A header, is trusted.", "The rest is not."],
        ["It takes 1.5 GB.", "curl does not mind."],
        ["Files, sockets etc. are trusted.", "So are pipes etc.", "Nothing else is."],
        ['It says "stop."', "Then it stops!"],
        [""],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@given(st.text(" .!?aB)e.g\n"))
def test_sentences_lose_nothing_but_spaces(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_items_and_cells_are_sentences():
    assert sentences_of_page("One\nline.\n\n- a | b\n- c") == ["One line.", "- a", "b", "- c"]


@pytest.mark.parametrize(
    ("text", "phrases", "expected"),
    [
        ("Non-Goals", "out of scope, non goal", True),
        ("What it doesn't provide", "not provide|guarantee", True),
        ("Responsibilities", "responsib*", True),
        ("Proposed answers", "=answered|resolved", False),
        ("For example, ANSWERED", "=answered|resolved", True),
        ("Notes", "not", False),
        ("Status (draft)", "^ status $", False),
        ("**Status:**", "^ status $", True),
        ("HTTP status", "^ status", False),
        ("not in any way covered", "not ... cover", True),
        ("word " * 5000 + "out of scope", "out of scope", True),
    ],
    ids=lambda value: str(value)[:24],
)
def test_contains_phrase(text, phrases, expected):
    assert contains_phrase(text, phrases) is expected


def test_a_phrasebook_says_where_and_skips_no_comma():
    book = Phrasebook([("@who ... control", "control")], {"who": "attacker peer"})
    [mention] = book.find(Sentence.of("If a peer fully controls it"))
    assert (mention.positions, mention.skipped) == ((2, 4), {"fully"})
    assert not book.find(Sentence.of("If a peer connects, control is lost"))
