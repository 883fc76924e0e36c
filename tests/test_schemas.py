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


def undescribed(value, schema, definitions, path=""):
    """The keys of a value that its schema lets through without a word."""
    parts = [schema]
    for part in parts:
        parts += [each for keyword in ("anyOf", "allOf", "oneOf") for each in part.get(keyword, ())]
        parts += [definitions[part["$ref"].rpartition("/")[2]]] if "$ref" in part else []
    known = {key: each for part in parts for key, each in part.get("properties", {}).items()}
    if isinstance(value, list):
        items = {"allOf": [part["items"] for part in parts if "items" in part]}
        yield from (found for item in value for found in undescribed(item, items, definitions, path))
    elif isinstance(value, dict) and known:
        yield from (f"{path}.{key}" for key in value.keys() - known.keys())
        for key in value.keys() & known.keys():
            yield from undescribed(value[key], known[key], definitions, f"{path}.{key}")


def test_the_scorecard_fits_its_schema_which_describes_every_key(tmbot, tmp_path):
    project = FOLDER.parents[1] / "fixtures/zlib"
    card, schema = tmbot("run", project, "--format", "json", "--out", tmp_path).json, load_schema("scorecard")
    Draft202012Validator(schema).validate(card)
    assert not (keys := sorted(set(undescribed(card, schema, schema["$defs"])))), " ".join(keys)
