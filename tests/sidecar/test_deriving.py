import json
import shutil

import pytest
import yaml

from tests.support.zlib import ZLIB, Zlib
from tmbot.base.tree import FolderTree
from tmbot.model.discovery import find_model
from tmbot.model.reading import read_model
from tmbot.sidecar import rules as sidecar_rules
from tmbot.sidecar import sidecar_of
from tmbot.triage.router import route
from tmbot.triage.signal import read_signal

RUBRIC_MODEL = """\
# Examplebin Threat Model (draft)

## §3 Out of scope

- **Plugins.** Third-party plugins are not covered. *(documented/inferred)*

## §8 Security properties the project provides

1. **Pastes stay private.** Only the owner reads a paste. *(maintainer — 2025-03-14)*

## §9 Security properties the project does not provide

- **No rate limiting.** A proxy has to do that. *(inferred)*
"""


@pytest.fixture
def zlib(tmp_path):
    return Zlib.copy_to(tmp_path)


def signal_of_every_record(sidecar):
    for entry in sidecar.components:
        yield {"component": entry.name}
        yield from (
            {"component": entry.name, "matches_known_non_finding": one.name}
            for one in sidecar.known_non_findings
        )
        yield from (
            {"component": entry.name, "concerns_disclaimed_property": name} for name in sidecar.disclaimed
        )
        yield from ({"component": entry.name, "violates_claimed_property": name} for name in sidecar.claimed)
    for entry in sidecar.parameters:
        yield {"sink": entry.entry_point, "requires_control_of_trusted_operand": entry.name}
    for entry in sidecar.adversaries:
        yield from ({"requires_adversary_capability": name} for name in entry.capabilities)
    yield from ({"requires_build_flag": entry.name} for entry in sidecar.build_flags)
    yield from ({"requires_dependency_contract_violation": entry.name} for entry in sidecar.dependencies)
    yield from ({"is_hardening": True, "hardening_of_misuse": entry.name} for entry in sidecar.known_misuses)


def test_derived_from_the_bundled_model_it_is_clean_and_routes_like_the_written_one(tmbot, zlib):
    written = zlib.model()
    zlib.sidecar.unlink()
    run = tmbot("model", "sidecar", zlib.folder, "--format", "json")
    assert (run.code, run.json["path"], run.json["omissions"]) == (0, "threat-model.yaml", [])
    assert zlib.findings() == []

    derived = zlib.model()
    corpus = [json.loads(line)["signal"] for line in (ZLIB / "corpus.jsonl").read_text().splitlines()]
    for signal in (*corpus, *signal_of_every_record(sidecar_of(written))):
        assert route(derived, read_signal(derived, signal)) == route(written, read_signal(written, signal))


def test_what_the_prose_does_not_say_is_listed_and_not_made_up(tmbot, tmp_path):
    (tmp_path / "THREAT_MODEL.md").write_text(RUBRIC_MODEL, "utf-8")
    run = tmbot("model", "sidecar", tmp_path, "--format", "json")
    derived = yaml.safe_load((tmp_path / "threat-model.yaml").read_bytes())

    assert derived["project"] == "Examplebin"
    assert derived["components"][0]["provenance"] == {"kind": "inferred"}
    assert derived["properties_claimed"] == [
        {"id": "pastes-stay-private", "provenance": {"kind": "maintainer", "date": "2025-03"}}
    ]
    (omission,) = (one for one in run.json["omissions"] if one["name"] == "no-rate-limiting")
    assert omission["line"] == 13
    assert omission["fields"] == ["components", "conditions", "tier", "false_friend", "question_id"]
    assert list(sidecar_rules.check(read_model(FolderTree(tmp_path), "THREAT_MODEL.md"))) == []


def test_the_text_names_each_missing_field_and_its_line(tmbot, zlib):
    zlib.replace(zlib.prose, "*Kind*: availability. ", "")
    line = next(claim.place.line for claim in zlib.model().claims if claim.name == "decoder-progress")
    assert (
        f"  properties_claimed\n    kind  line {line}\n"
        in tmbot("model", "sidecar", zlib.folder, "--force").out
    )


def test_it_overwrites_only_when_forced(tmbot, zlib):
    before = zlib.sidecar.read_bytes()
    run = tmbot("model", "sidecar", zlib.folder)
    assert (run.code, zlib.sidecar.read_bytes()) == (2, before)
    assert "--force" in run.err

    assert tmbot("model", "sidecar", zlib.folder, "--out", zlib.folder / "new/other.yaml").code == 0
    assert zlib.sidecar.read_bytes() == before
    assert tmbot("model", "sidecar", zlib.folder, "--force").code == 0
    assert zlib.sidecar.read_bytes() == (zlib.folder / "new/other.yaml").read_bytes()


def test_it_never_writes_over_the_prose(tmbot, zlib):
    assert tmbot("model", "sidecar", zlib.folder, "--out", zlib.prose, "--force").code == 2
    assert zlib.prose.read_bytes() == (ZLIB / "threat-model.md").read_bytes()


def test_a_model_without_claims_gets_no_sidecar(tmbot, tmp_path):
    (tmp_path / "THREAT_MODEL.md").write_text("# Threat model\n\nTo be written.\n")
    assert tmbot("model", "sidecar", tmp_path / "THREAT_MODEL.md").code == 2
    assert not (tmp_path / "threat-model.yaml").exists()


def test_derived_from_each_real_model_it_agrees_with_its_prose(tmbot, corpus, tmp_path):
    for source in sorted(path for path in (corpus / "models").iterdir() if path.is_dir()):
        tree = FolderTree(shutil.copytree(source, tmp_path / source.name, copy_function=shutil.copyfile))
        assert tmbot("model", "sidecar", tree.root, "--force").code == 0
        model = read_model(tree, find_model(tree).path)
        assert sidecar_of(model), source.name
        assert list(sidecar_rules.check(model)) == [], source.name


def test_it_reads_what_the_prose_says_in_other_places(tmbot, zlib):
    zlib.replace(
        zlib.prose,
        "`gzip-header-fields` | `inflate-core` | same as input",
        "`gzip-header-fields` | `inflate-core` | Same as above",
    )
    zlib.replace(zlib.prose, "left to the host. | `inflate-core`, `gz-file` |", "left to the host. | |")
    zlib.replace(zlib.prose, "crash, oob-read, oob-write or", "crash, out-of-bounds read/write or")
    assert tmbot("model", "sidecar", zlib.folder, "--force").code == 0
    derived = sidecar_of(zlib.model())
    assert derived.outputs[1].taint == "same-as-input"
    assert set(derived.disclaimed["expansion-limit"].components) == {"inflate-core", "gz-file"}
    assert {"oob-read", "oob-write"} <= set(derived.properties_claimed[0].violation_symptoms)


def test_a_claimed_dimension_gives_no_component_to_a_disclaimer_in_like_words(tmbot, zlib):
    disclaimer = "- Decoder memory safety after a failed call. *(documented, zlib.h `inflate`)*"
    zlib.replace(zlib.prose, "## 1.13", f"{disclaimer}\n\n## 1.13")
    assert tmbot("model", "sidecar", zlib.folder, "--force").code == 0
    added = sidecar_of(zlib.model()).properties_disclaimed[-1]
    assert (added.name.startswith("decoder-memory-safety"), added.components) == (True, ())
