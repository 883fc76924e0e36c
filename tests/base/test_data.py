import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tmbot.base.data import parse_json, parse_yaml
from tmbot.base.errors import InputError
from tmbot.base.records import Record

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.text("abc xyz:#", min_size=1),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abcxyz", min_size=2), inner),
    max_leaves=12,
)


@given(VALUES)
def test_what_was_dumped_reads_back(value):
    assert parse_yaml(yaml.safe_dump(value), "a.yml").value == value
    assert parse_json(json.dumps(value, indent=1), "a.json").value == value


@given(st.text("-:[]{}&*!|>'\"#%,? \n\tab1", max_size=40))
def test_any_text_parses_or_is_refused_clearly(text):
    for parse in (parse_yaml, parse_json):
        with suppress(InputError):
            assert parse(text, "a").place("x", 1).line >= 1


def test_a_value_knows_its_line():
    assert parse_yaml("a:\n  - x\n  - b: 1\n", "a.yml").place("a", 1, "b").line == 3
    assert parse_json('{\n "a": [\n  1,\n  2\n ]\n}', "a.json").place("a", 1).line == 4


@pytest.mark.parametrize(("parse", "text"), [(parse_yaml, "a: 1\na: 2\n"), (parse_json, '{"a": 1, "a": 2}')])
def test_a_repeated_key_is_refused(parse, text):
    with pytest.raises(InputError, match="`a`"):
        parse(text, "a")


@pytest.mark.parametrize("parse", [parse_yaml, parse_json])
def test_deep_nesting_is_refused(parse):
    with pytest.raises(InputError, match="nest"):
        parse("[" * 5000 + "]" * 5000, "a")


def test_aliases_that_expand_without_bound_are_refused():
    levels = (f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 12))
    with pytest.raises(InputError, match="alias"):
        parse_yaml("\n".join(["l0: &l0 x", *levels]), "a.yml")


@pytest.mark.parametrize("text", ['{"id": 1}\n\n{"id": 2}\n', '[{"id": 1},\n {"id": "2"}]'])
def test_records_come_from_lines_or_an_array(text):
    assert [record.integer("id") for record in Record.each_in_json(text, "a.jsonl")] == [1, 2]


def test_a_wrong_field_is_named_with_its_line_and_what_was_expected():
    record = Record(parse_yaml('quiet: "false"\nloud: perhaps\n', "a.yml"))
    assert record.flag("quiet") is False
    with pytest.raises(InputError, match=r"a\.yml:2: `loud` must be true or false, found \"perhaps\""):
        record.flag("loud")
