import pytest

from tmbot.text.phrases import Phrasebook, Sentence
from tmbot.text.words import stem
from tmbot.triage.builtin.lexicon import CODE_EXECUTION, DEFAULT_SETUP, HOSTILE_PEER, lexicon, vocabulary_file

WEAKNESSES, CIRCUMSTANCES = vocabulary_file("weaknesses"), vocabulary_file("circumstances")


def test_every_key_is_known_and_every_reference_resolves():
    assert {DEFAULT_SETUP, HOSTILE_PEER, CODE_EXECUTION} <= {*WEAKNESSES, *CIRCUMSTANCES}
    for entry in WEAKNESSES.values():
        assert set(entry) <= {"says", "in_models", "cwe", "within", "causes", "unless", "vague", "closes"}
        assert {*entry.get("within", ()), *entry.get("causes", ())} <= set(WEAKNESSES)
    for entry in CIRCUMSTANCES.values():
        assert set(entry) <= {"says", "hints", "in_models", "actors", "folders", "unless"}
    for entry in (*WEAKNESSES.values(), *CIRCUMSTANCES.values()):
        assert set(entry.get("unless", ())) <= {*WEAKNESSES, *CIRCUMSTANCES}


def test_no_cwe_number_has_two_classes():
    numbers = [number for entry in WEAKNESSES.values() for number in entry.get("cwe", ())]
    assert len(numbers) == len(set(numbers))


def test_every_phrase_is_made_of_words_that_a_sentence_can_hold():
    for entry in (*WEAKNESSES.values(), *CIRCUMSTANCES.values()):
        for phrase in (
            phrase for key in ("says", "hints", "in_models", "actors") for phrase in entry.get(key, ())
        ):
            assert all(
                word.lstrip("@").isalnum()
                for word in phrase.replace("...", "").replace(":", "").replace("|", " ").split()
            ), phrase


@pytest.mark.parametrize(
    ("text", "weakness"),
    [
        ("Improper Neutralization of Input During Web Page Generation", "cross-site scripting"),
        ("Deserialization of Untrusted Data", "unsafe deserialization"),
        ("Loop with Unreachable Exit Condition", "infinite loop"),
        ("Inefficient Regular Expression Complexity", "regular expression backtracking"),
        ("Insertion of Sensitive Information into Log File", "secrets in logs"),
        ("Missing Authentication for Critical Function", "authentication"),
        ("classed as cwe-918", "request forgery"),
    ],
)
def test_a_weakness_is_known_by_its_cwe_name_and_number(text, weakness):
    assert weakness in {
        mention.meaning.name for mention in lexicon().weaknesses_in_reports.find(Sentence.of(text))
    }


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Reads the big old File", True),
        ("writing files", True),
        ("read one two three four five file", False),
        ("read it; the file", False),
        ("the file is read", False),
    ],
)
def test_a_phrase_takes_alternatives_groups_and_a_short_gap(text, found):
    phrasebook = Phrasebook([("@use ... file|folder", "access")], {"use": "read write"})
    assert bool(phrasebook.find(Sentence.of(text))) is found


def test_inflections_share_a_stem_and_other_words_do_not():
    assert len(set(map(stem, ["log", "Logs", "logged", "logging"]))) == 1
    assert len(set(map(stem, ["operator", "operation", "CORS", "core", "free", "freed"]))) == 6


def test_sentences_end_at_stops_and_list_items_but_not_in_names_or_abbreviations():
    text = "See a.c, e.g. line 3. It\nwraps.\n- one\n- two\n\nEnd"
    assert [each.text for each in Sentence.all_in(text)] == [
        "See a.c, e.g. line 3.",
        "It wraps.",
        "- one",
        "- two",
        "End",
    ]


def test_a_long_sentence_is_quoted_around_the_place_that_matters():
    quote = Sentence.of(" ".join(f"w{number}" for number in range(100))).quote(50)
    assert quote == f"“…{' '.join(f'w{number}' for number in range(42, 66))}…”"
