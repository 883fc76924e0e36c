import json
import os
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.small_model import OVERFLOW, SMALL_MODEL, read_small_model
from tmbot.base.errors import InputError
from tmbot.model.threat_model import Label
from tmbot.model.vocabulary import Disposition
from tmbot.triage.command_output import read_output
from tmbot.triage.factory import ReaderKind, ReaderSettings, make_reader
from tmbot.triage.reading import Report
from tmbot.triage.router import route


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return read_small_model(tmp_path_factory.mktemp("model"))


def reader_of(command, environment=os.environ, **settings):
    return make_reader(ReaderSettings(ReaderKind.COMMAND, command=command, **settings), environment)


@pytest.mark.parametrize(
    ("output", "label"),
    [
        ("thinking\nVALID\n\n", "VALID"),
        ("VALID\nUsage: 1,200 tokens", "VALID"),
        ("**Disposition:** `valid-hardening`", "VALID-HARDENING"),
        ("```\nout-of-model:trusted-input\n```\nHope that helps!", "OUT-OF-MODEL: trusted-input"),
        ("\x1b[1;32mMODEL_GAP\x1b[0m\r\n", "MODEL-GAP"),
        ('{"disposition": "KNOWN-NON-FINDING", "id": 3}', "KNOWN-NON-FINDING"),
        (
            "I would call this **BY-DESIGN**: property-disclaimed, per §1.12.",
            "BY-DESIGN: property-disclaimed",
        ),
        (
            "At first sight VALID, but see §1.7.\nOUT-OF-MODEL: trusted-input (closed)",
            "OUT-OF-MODEL: trusted-input",
        ),
        ("It is not VALID. It is a MODEL-GAP.", "MODEL-GAP"),
        ("It is a known non-finding rather than VALID.", "KNOWN-NON-FINDING"),
        ("So this is VALID-HARDENING here.", "VALID-HARDENING"),
        ('{"why": "It looked VALID at first.", "disposition": "MODEL-GAP"}', "MODEL-GAP"),
        ('```json\n{"result": "Let me see.\\nVALID"}\n```', "VALID"),
        ("## Valid?\nNo. I would close it as KNOWN-NON-FINDING.", "KNOWN-NON-FINDING"),
        ("- [ ] VALID\n- [x] KNOWN-NON-FINDING", "KNOWN-NON-FINDING"),
        ("Disposition: VALID\nWere the length checked, it would be a KNOWN-NON-FINDING.", "VALID"),
    ],
)
def test_markup_and_chatter_around_one_disposition_are_tolerated(model, output, label):
    assert read_output(output, model).bare_label == label


@pytest.mark.parametrize(
    "output",
    [
        "",
        "INVALID",
        "NOT VALID",
        "This isn't really VALID",
        "Error: please give a valid API key",
        "VALID-ISH",
        "OUT-OF-MODEL: something-else",
        "Either VALID or MODEL-GAP.",
        "VALID\nKNOWN-NON-FINDING",
        "VALID\nOn reflection, it is a KNOWN-NON-FINDING.",
        "VALID was my first thought, but it is OUT-OF-MODEL: something-else.",
        "I considered VALID.\nWONTFIX",
        "~~VALID~~",
        "VALID? No.",
        '{"VALID": false}',
        "usage: triage [VALID]",
        "Usage: triage FILE\n\nPrints VALID for a real bug.",
        "triage: error: expected a label such as VALID",
    ],
)
def test_nonsense_is_unscored(model, output):
    assert str(route(model, read_output(output, model))) == "unscored"


@given(st.sampled_from(Disposition), st.text("abc .,*`\n", max_size=40), st.text("abc .,*`\n", max_size=40))
def test_a_disposition_is_found_in_any_chatter(model, disposition, before, after):
    assert read_output(f"{before} {disposition} {after}", model).bare_label == disposition


@pytest.mark.parametrize("label", ["PARKED", "PARKED (see §4) / later"])
def test_a_models_own_label_that_cannot_be_classed_counts_as_closing(model, label):
    model = model._replace(labels=(Label(label, 1, None),))
    routing = route(model, read_output(f"I say {label}.", model))
    assert (routing.label, routing.closes, routing.uncited) == (label, True, True)


def test_the_command_gets_copies_opaque_names_and_no_token(model, tmp_path):
    script = tmp_path / "look.py"
    script.write_text(
        "import json, os, pathlib, sys\n"
        "texts = [pathlib.Path(name).read_text() for name in sys.argv[2:4]]\n"
        "seen = [sys.argv[2:], texts, sys.stdin.read(), dict(os.environ)]\n"
        "pathlib.Path(sys.argv[1]).write_text(json.dumps(seen))\n"
        "print('VALID')\n"
    )
    start = shlex.join([sys.executable, str(script), str(tmp_path / "seen")])
    environment = {
        "GITHUB_TOKEN": "ghs_madeUp123",
        "COPY": "ghs_madeUp123",
        "AGENT_KEY": "kept",
        "PYTHONUTF8": "1",
    }
    command = start + " {model} {report} {id} {name} {sidecar} {skill_dir} {outdir}"
    [reading] = reader_of(command, environment, skill_dir=tmp_path).read(model, [OVERFLOW])

    arguments, texts, stdin, seen = json.loads((tmp_path / "seen").read_text())
    copy, report, report_id, name, sidecar, skill_dir, outdir = arguments
    assert reading.bare_label == "VALID"
    assert (texts, stdin) == ([SMALL_MODEL, OVERFLOW.text + "\n"], OVERFLOW.text)
    assert (name, sidecar, skill_dir) == ("threat-model-examplezip", "", str(tmp_path))
    assert Path(report).stem == report_id
    assert "overflow" not in report.lower()
    assert not any(Path(scratch).exists() for scratch in (copy, report, outdir))
    assert seen["AGENT_KEY"] == "kept"
    assert "ghs_madeUp123" not in seen.values()


def test_a_crash_a_hang_and_nonsense_each_cost_one_report(model, tmp_path, monkeypatch):
    program = tmp_path / "triage.sh"
    program.write_text(
        '#!/bin/sh\ncase $(cat "$1") in\n'
        "crash) echo VALID; echo broken >&2; exit 4;;\n"
        "hang) sleep 60;;\nbabble) echo hm;;\n*) echo VALID;;\nesac\n"
    )
    program.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    reports = [Report(title, "") for title in ("crash", "hang", "babble", "fine")]
    crash, hang, babble, fine = reader_of("./triage.sh {report}", timeout=2).read(model, reports)
    assert "status 4: broken" in crash.failure
    assert "did not finish" in hang.failure
    assert "no disposition" in babble.failure
    assert fine.bare_label == "VALID"


def test_the_order_of_runs_does_not_follow_the_dataset(model, tmp_path):
    reports = [Report(f"Report {number}", "") for number in range(4)]
    for name, given_order in (("forward", reports), ("backward", reports[::-1])):
        reader_of(f"tee -a {shlex.quote(str(tmp_path / name))}").read(model, given_order)
    assert (tmp_path / "forward").read_text() == (tmp_path / "backward").read_text()


def test_a_mistyped_placeholder_is_refused_before_anything_runs():
    with pytest.raises(InputError, match="Did you mean report"):
        reader_of("triage {reprot}")
