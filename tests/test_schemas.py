import pytest
from jsonschema import Draft202012Validator

from tmbot.base.schemas import FOLDER, load_schema
from tmbot.schemas.__main__ import generated


@pytest.mark.parametrize(("name", "text"), generated().items(), ids=generated())
def test_a_published_schema_is_what_its_declaration_gives(name, text):
    assert (FOLDER / name).read_text() == text, "Run `python -m tmbot.schemas`."


@pytest.mark.parametrize("name", sorted(path.name.split(".")[0] for path in FOLDER.glob("*.json")))
def test_every_schema_is_one(name):
    assert not list(Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(load_schema(name)))
