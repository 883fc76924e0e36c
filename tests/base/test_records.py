import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from tmbot.base.data import Data, parse_yaml
from tmbot.base.records import FormatVersion, Record, nested, optional, required
from tmbot.base.shapes import (
    COUNT,
    FLAG,
    SHARE,
    SOME_TEXT,
    TEXTS,
    Fault,
    list_of,
    mapping_of,
    matching,
    one_of,
)


class Part(Record, closed=True):
    name = required(SOME_TEXT)
    size = optional(COUNT, 1)


class Whole(Record, closed=True):
    version = FormatVersion(2)
    parts = optional(list_of(nested(Part, "name"), lone=True))
    main = optional(nested(Part))
    colour = optional(one_of(["red", "dark blue"]), None)
    code = optional(matching("[a-z]+|[0-9]+", "letters or digits"))
    shares = optional(mapping_of(SHARE))
    tags = optional(TEXTS)
    is_open = optional(FLAG, key="is-open")


def read(text, faults=None):
    return Whole(parse_yaml(text, "a.yml"), faults)


def test_a_declaration_reads_what_people_type():
    whole = read("parts: [a, {name: b, size: '3'}]\ncolour: Dark-Blue\nis-open: 'Yes'\ntags: one\n")
    assert [(part.name, part.size) for part in whole.parts] == [("a", 1), ("b", 3)]
    assert (whole.version, whole.colour, whole.is_open, whole.tags) == (1, "dark blue", True, ("one",))


FAULTY = "parts:\n  - name: a\n    size: -1\n  - size: 2\n  - [x]\nmain: 7\ncolour: rde\n"


def test_the_first_fault_is_raised_with_its_line():
    with pytest.raises(Fault, match=r"a\.yml:3: `size` must be a whole number, 0 or more, found -1"):
        read(FAULTY)


def test_every_fault_is_collected_once_and_the_rest_is_read():
    whole = read(FAULTY, faults := [])
    assert [(fault.place.line, fault.value.path) for fault in faults] == [
        (3, "parts[0].size"),
        (4, "parts[1].name"),
        (5, "parts[2]"),
        (6, "main"),
        (7, "colour"),
    ]
    assert faults[-1].remedy == "Did you mean red?"
    assert [(part.name, part.size) for part in whole.parts] == [("a", 1), ("", 2)]


def test_a_newer_version_is_refused_before_its_new_keys_are():
    with pytest.raises(Fault, match="format version 3"):
        read("novelty: 1\nversion: 3\n")


SCALARS = st.sampled_from([None, True, -1, 0, 2, 0.5, "", " ", "a", "7", "a7", "red"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "size"]), inner),
)


@given(
    st.dictionaries(st.sampled_from([*list(Whole.schema()["properties"])[1:], "other"]), VALUES, max_size=2)
)
def test_whatever_the_schema_allows_is_read_without_a_fault(value):
    Whole(Data("a.json", value), faults := [])
    assert not (faults and Draft202012Validator(Whole.schema()).is_valid(value))
