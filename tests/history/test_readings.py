"""`history read`, and what becomes of its readings when the model changes."""

import json
import re

import pytest

from tests.support.advisories import BOUNDS, MODEL, PATHS, SECRECY, flat_report, write_lines
from tests.support.llm import Said, fake_llm
from tmbot.base.data import parse_json
from tmbot.base.schemas import violations

FILE = ".tmbot/history/readings.json"
DATASET = ".tmbot/history/reports.jsonl"
# A report, and the words of the claim that the LLM takes it to fit.
FITS = {
    "Zebra crossing spills over": "write outside its buffers",
    "Walrus wanders far away": "files stay inside",
    "Giraffe grows very tall": "exhaust memory or disk",
    "Parrot repeats the names": "anyone can list",
}
REPORTS = [
    flat_report(text.split()[0].lower(), text, "rejected" if "Parrot" in text else "vulnerability")
    for text in FITS
]
SIZE = "- **Size**: very large archives may exhaust memory or disk.\n"
COLOUR = "- **Colour**: the listing is not promised to look pleasant.\n"


def reader(call):
    shown = re.findall(r"<report-\w+>\n(.*?)\n</report", call.material, re.DOTALL)
    entries = [
        call.cite(words) | {"report_quote": text}
        for text, words in FITS.items()
        if words in call.quoted("claims") and any(text in report for report in shown)
    ]
    return {"applies": [], "doubtful": entries} if len(shown) > 1 else {"applies": entries, "doubtful": []}


@pytest.fixture
def project(repository, monkeypatch):
    folder = repository.path
    (folder / "THREAT_MODEL.md").write_text(MODEL)
    write_lines(folder / DATASET, REPORTS)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def read(tmbot, project):
    def read(*flags, answer=reader):
        with fake_llm(answer) as llm:
            run = tmbot("history", "read", *llm.flags, "--llm-cache", "off", "--format", "json", *flags)
        return run, len(llm.calls)

    return read


@pytest.fixture
def replayed(tmbot, project):
    """By id: the state and the certainty."""

    def replayed(model=MODEL, *flags):
        (project / "THREAT_MODEL.md").write_text(model)
        results = tmbot("run", "--format", "json", *flags).json["history"]["results"]
        return {result["id"]: (result["state"], result["certainty"]) for result in results}

    return replayed


def test_each_report_is_read_once_and_the_replay_then_needs_no_llm(read, replayed, project):
    assert {certainty for _, certainty in replayed().values()} == {"guessed"}
    run, calls = read()
    assert (run.code, calls, run.json["tokens_used"]) == (0, 4, 400)
    assert replayed() == {
        "zebra": ("backed", "read"),
        "walrus": ("backed", "read"),
        "giraffe": ("no-route", "read"),
        "parrot": ("closed", "read"),
    }
    stored = (project / FILE).read_text()
    assert not list(violations(parse_json(stored, ""), "history-readings"))
    assert {reading["reader"] for reading in json.loads(stored)["readings"]} == {"llm: fake"}
    assert (read()[1], (project / FILE).read_text()) == (0, stored)
    assert read("--all")[1] == 4


@pytest.mark.parametrize(
    "model",
    [
        MODEL.replace(BOUNDS + PATHS, PATHS + BOUNDS.replace("decoder read", "decoder\n  read")),
        MODEL.replace("Unpacker extracts archives.", "Unpacker is a library."),
    ],
)
def test_an_edit_that_changes_no_claim_costs_nothing(read, replayed, model):
    read()
    assert {certainty for _, certainty in replayed(model).values()} == {"read"}
    assert read()[1] == 0


@pytest.mark.parametrize(("claim", "again"), [(COLOUR, []), (SIZE, ["giraffe"])])
def test_a_new_closing_claim_repeats_only_the_readings_that_it_may_fit(read, replayed, claim, again):
    read()
    assert replayed(MODEL + claim)["giraffe"] == ("no-route", "guessed")
    run, calls = read()
    assert (run.json["read"], calls) == (again, 1 + len(again))
    assert replayed(MODEL + claim)["giraffe"] == ("closed" if again else "no-route", "read")
    assert read()[1] == 0


def test_if_the_screening_fails_every_reading_that_could_be_affected_is_made_again(read, replayed):
    read()
    replayed(MODEL + SIZE)
    run, _ = read(
        answer=lambda call: (
            Said("No.", "refused") if "Zebra" in call.material and "Walrus" in call.material else reader(call)
        )
    )
    assert len(run.json["read"]) == 4


def test_a_new_property_concerns_only_the_reports_with_no_route(read, replayed):
    read()
    replayed(MODEL.replace(PATHS, PATHS + "- **Signatures**: a forged signature is always refused.\n"))
    run, calls = read()
    assert (run.json["read"], calls) == (["giraffe"], 1)


@pytest.mark.parametrize(
    ("model", "state"),
    [
        (MODEL.replace("its buffers.", "its buffers, unless it is huge."), "backed"),
        (MODEL.replace(BOUNDS, ""), "no-route"),
        (MODEL.replace(BOUNDS, "").replace(SECRECY, SECRECY + BOUNDS), "closed"),
    ],
)
def test_a_reading_whose_claim_has_changed_is_a_guess_until_it_is_made_again(read, replayed, model, state):
    read()
    results = replayed(model)
    assert (results["zebra"], results["walrus"]) == ((state, "guessed"), ("backed", "read"))
    assert "zebra" in read()[0].json["read"]


@pytest.mark.parametrize(
    "model",
    [
        MODEL.replace(BOUNDS, f"On Linux:\n\n{BOUNDS}"),
        MODEL.replace(PATHS, f"{PATHS}\n> Revised in the light of experience.\n"),
    ],
)
def test_a_reading_ages_with_the_words_around_its_claim(read, replayed, model):
    read()
    results = replayed(model)
    assert (results["zebra"][1], results["parrot"][1]) == ("guessed", "read")
    assert "zebra" in read()[0].json["read"]
    assert replayed(model)["zebra"] == ("backed", "read")


def test_a_closing_claim_that_was_only_doubted_is_weighed_again_when_it_changes(read, replayed, project):
    def doubting(call):
        doubt = call.cite("anyone can list") | {"report_quote": "buffer overflow"}
        return {
            "applies": [call.cite("write outside its") | {"report_quote": "buffer overflow"}],
            "doubtful": [doubt],
        }

    write_lines(project / DATASET, [flat_report("zebra", "A buffer overflow in examples/demo.c.")])
    model = f"{MODEL}\n## Out of scope\n\n- Bugs in `tools/`, which anyone can list.\n".replace(
        SECRECY, COLOUR
    )
    replayed(model)
    read(answer=doubting)
    assert replayed(model)["zebra"] == ("backed", "read")
    assert replayed(model.replace("`tools/`", "`tools/` and `examples/`"))["zebra"] == ("closed", "guessed")


def test_a_reading_of_another_text_or_with_a_forged_quotation_is_not_used(read, replayed, project):
    read()
    write_lines(project / DATASET, [REPORTS[0] | {"body": REPORTS[0]["body"] + " twice"}, *REPORTS[1:]])
    (project / FILE).write_text((project / FILE).read_text().replace("wanders far", "needs root"))
    results = replayed()
    assert [results[name][1] for name in ("zebra", "walrus", "parrot")] == ["guessed", "guessed", "read"]


def test_a_ruling_outranks_a_reading_and_needs_none(tmbot, read, replayed):
    tmbot("history", "ratify", "giraffe", "--backed-by", "Bounds")
    assert read()[1] == 3
    tmbot("history", "ratify", "zebra", "--disposition", "MODEL-GAP")
    results = replayed()
    assert (results["zebra"], results["giraffe"]) == (("no-route", "confirmed"), ("backed", "confirmed"))


def test_one_refusal_loses_no_other_reading_and_is_tried_again(read):
    run, _ = read(answer=lambda call: Said("No.", "refused") if "Zebra" in call.material else reader(call))
    assert (run.code, len(run.json["read"]), run.json["failures"][0]["id"]) == (3, 3, "zebra")
    assert read()[0].json["read"] == ["zebra"]


def test_a_pull_request_is_held_to_the_readings_of_its_base(read, replayed, repository, project):
    read()
    base = repository.commit()
    (project / FILE).unlink()
    assert replayed(MODEL + COLOUR, "--base", base)["zebra"] == ("backed", "read")
    base = repository.commit()
    read()
    assert replayed(MODEL + COLOUR, "--base", base)["zebra"][1] == "guessed"


def test_readings_outlive_an_import_and_are_not_taken_for_reports(tmbot, read, replayed, project):
    read()
    assert (
        tmbot("history", "import", write_lines(project / "new.jsonl", [flat_report("new", "Hm.")])).code == 0
    )
    assert replayed()["zebra"] == ("backed", "read")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "Upgrade tmbot"),
        ('"claim": "', '"claim": "0', "there is no claim"),
        ('"applies"', '"confirmed"', "must be one of"),
    ],
)
def test_a_damaged_file_is_refused_and_left_as_it_is(tmbot, read, project, old, new, message):
    read()
    (project / FILE).write_text(damaged := (project / FILE).read_text().replace(old, new))
    run, calls = read()
    assert (run.code, calls, (project / FILE).read_text()) == (2, 0, damaged)
    assert re.search(rf"readings\.json:\d+: .*{message}", run.err)


def test_with_no_llm_it_points_to_the_agent(tmbot, project):
    assert "tmbot mcp" in tmbot("history", "read").err
