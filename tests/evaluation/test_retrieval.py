"""`tmbot eval retrieval` on retrievers that are not tmbot's."""

import json
import shlex
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support.server import Reply, serve
from tmbot.base.data import Data
from tmbot.base.place import Place
from tmbot.base.schemas import violations
from tmbot.evaluation.retrieval.rows import EvalRow, Expected, Hit, Retrieved
from tmbot.evaluation.retrieval.scoring import RowScore

COOKIE, BACKOFF = "tier1::security::secure-cookie", "observed::queues::back-off"


def row(name, state=None, top=None, **expected):
    return {
        "id": name,
        "input_state": {"site_type": "web", "observation": "something was seen", **(state or {})},
        "expected": {"top_n": 5, **expected},
        "policy_version": "v1.2.1",
        **(top or {}),
    }


# The shapes of ARP's three worked rows: exact lists, a wildcard, and a flag with nothing required.
EXACT = row(
    "exact",
    {"detected_tech": ["nginx"], "signals": {"has_https": True}},
    required_fingerprints=[COOKIE],
    forbidden_fingerprints=["tier1::seo::titles", "tier1::speed::fonts"],
    recall_min=0.95,
    noise_max=0.4,
)
WILD = row(
    "wild",
    required_fingerprints=[BACKOFF],
    forbidden_fingerprints=["tier1::seo::*"],
    recall_min=0.85,
    noise_max=0.3,
)
FLAG = row(
    "flag",
    {"solved_pattern_words": ["pool", "leak"]},
    required_fingerprints=[],
    forbidden_fingerprints=[],
    recall_min=0.0,
    noise_max=0.5,
    flag_solved_expected=True,
)
TENANT = row("tenant", {"tenant": "acme"}, {"private_fingerprints": {"acme": ["a::*"], "bolt": ["b::*"]}})
VERSIONED = EXACT | {"expected_by_policy": {"v1.3": {"required_fingerprints": [BACKOFF]}}}


@pytest.fixture
def evaluate(tmbot, tmp_path):
    def run(rows, *flags, **answers):
        file = tmp_path / "rows.yaml"
        file.write_text(yaml.safe_dump_all(rows))
        if answers:
            records = [
                {"id": name, **(answer if isinstance(answer, dict) else {"results": answer})}
                for name, answer in answers.items()
            ]
            (tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, records)))
            flags = (*flags, "--results", tmp_path / "results.jsonl")
        return tmbot("eval", "retrieval", file, "--format", "json", *flags)

    return run


@pytest.mark.parametrize(
    ("written", "answer", "outcome", "recall", "noise"),
    [
        (EXACT, [COOKIE, "x", "y"], "pass", 1, 0.4),
        (EXACT, [COOKIE, "x", "y", "z"], "fail", 1, 0.6),
        (EXACT, [COOKIE] * 4, "fail", 1, 0.6),
        (EXACT, [COOKIE, "tier1::seo::titles"], "fail", 1, 0.2),
        (EXACT, [*"vwxyz", COOKIE], "fail", 0, 1),
        (EXACT, [], "fail", 0, 0),
        (WILD, [BACKOFF, "tier1::seonly::x"], "pass", 1, 0.2),
        (WILD, [BACKOFF, "tier1::seo::x"], "fail", 1, 0.2),
        (FLAG, {"results": ["x"], "flag_solved": True}, "pass", None, 0.2),
        (FLAG, [{"fingerprint": "x", "flag_solved": "true"}], "pass", None, 0.2),
        (FLAG, {"results": ["x"], "flag_solved": "false"}, "fail", None, 0.2),
        (FLAG, ["x"], "not-measured", None, 0.2),
        (TENANT, ["a::own", {"fingerprint": "c", "tenant": "acme"}], "pass", None, 0.4),
        (TENANT, [*"vwxyz", "b::past-the-cut"], "fail", None, 1),
        (TENANT, [{"fingerprint": "c", "tenant": "bolt"}], "fail", None, 0.2),
        (row("unowned", {"tenant": "acme"}), ["x"], "not-measured", None, 0.2),
    ],
)
def test_a_row_is_held_to_its_own_thresholds(evaluate, written, answer, outcome, recall, noise):
    done = evaluate([written], **{written["id"]: answer})
    [scored] = done.json["rows"]
    assert (scored["outcome"], scored["recall"], scored["noise"]) == (outcome, recall, noise)
    assert done.code == {"pass": 0, "fail": 1, "not-measured": 3}[outcome]


def test_the_published_schema_takes_every_shape_and_no_misspelt_key():
    assert not list(violations(Data("rows", [EXACT, WILD, FLAG, TENANT, VERSIONED]), "retrieval-rows"))
    assert list(violations(Data("rows", row("x", recal_min=1)), "retrieval-rows"))


def test_the_text_names_the_definitions_and_what_was_not_evaluated(evaluate):
    done = evaluate([WILD, FLAG], "--format", "text", wild=[BACKOFF], flag=[])
    assert "noise B" in done.out
    assert "is read as a prefix" in done.out
    assert done.out.endswith("Retrieval only partly evaluated. 2 rows: 1 passed, 1 not evaluated.\n")


def test_rows_that_pass_do_not_make_up_for_one_that_was_not_evaluated(evaluate):
    done = evaluate([WILD, FLAG], wild=[BACKOFF], flag=[])
    assert (done.code, done.json["outcome"], done.json["ok"]) == (3, "not-measured", False)


def test_json_lines_are_known_without_their_suffix(evaluate, tmp_path):
    (tmp_path / "log").write_text(
        "\n".join(json.dumps({"id": id_, "results": [COOKIE]}) for id_ in ("x", "exact"))
    )
    assert evaluate([EXACT], "--results", tmp_path / "log").code == 0


def test_a_missing_answer_is_an_error_and_stays_out_of_the_figures(evaluate):
    done = evaluate([EXACT, WILD], exact=[COOKIE])
    assert done.code == 3
    assert done.json["policies"][0]["recall"]["total"] == 1


def test_versions_of_the_policy_are_never_pooled(evaluate):
    done = evaluate([EXACT, WILD | {"policy_version": "1.3"}], exact=[COOKIE], wild=[])
    recalls = {each["policy_version"]: each["recall"]["value"] for each in done.json["policies"]}
    assert recalls == {"v1.2.1": 1, "v1.3": 0}


def test_a_policy_picks_its_own_expectations(evaluate):
    assert evaluate([VERSIONED], exact=[COOKIE]).code == 0
    assert evaluate([VERSIONED], "--policy", "1.3", exact=[COOKIE]).json["rows"][0]["missing"] == [BACKOFF]
    assert "no row is written for v2" in evaluate([VERSIONED], "--policy", "v2", exact=[]).err


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row("x", required_fingerprints=["a::b"], forbidden_fingerprints=["a::*"])], "requires and forbids"),
        ([row("x", required_fingerprints=list("abcdef"))], "cannot reach its `recall_min`"),
        ([row("x")], "would pass whatever is retrieved"),
        ([row("x", forbidden_fingerprints=["a*"])], "only wildcard"),
        ([row("x", noise_max=40)], "from 0 to 1"),
        ([row("x", recal_min=1)], "Did you mean recall_min?"),
        ([EXACT, EXACT], "is also at"),
        ([], "there are no rows"),
    ],
)
def test_a_senseless_row_is_refused_with_its_place(evaluate, rows, message):
    done = evaluate(rows, x=[])
    assert done.code == 2
    assert message in done.err
    assert "rows.yaml" in done.err


def test_a_folder_mixes_formats_and_encodings(tmbot, tmp_path):
    (tmp_path / "a.yml").write_text(yaml.safe_dump([EXACT]), encoding="utf-16")
    (tmp_path / "b.jsonl").write_text(f"{json.dumps(WILD)}\r\n\r\n{json.dumps(FLAG)}")
    done = tmbot("eval", "retrieval", tmp_path, "--command", "echo []", "--format", "json")
    assert [each["id"] for each in done.json["rows"]] == ["exact", "wild", "flag"]


def test_a_command_reads_the_request_and_never_the_expectations(evaluate):
    program = "import json, sys; print(json.dumps(sorted(json.load(sys.stdin))))"
    done = evaluate([EXACT], "--command", shlex.join([sys.executable, "-c", program]))
    assert done.json["rows"][0]["results"] == ["id", "input_state", "policy_version", "top_n"]


@pytest.mark.parametrize("command", ["false", "true", "echo sorry", "echo {{}}"])
def test_a_command_that_gives_no_list_is_an_error(evaluate, command):
    done = evaluate([FLAG], "--command", command)
    assert (done.code, done.json["rows"][0]["outcome"]) == (3, "error")


def test_an_endpoint_is_posted_each_request_with_the_token(evaluate, monkeypatch):
    monkeypatch.setenv("TMBOT_RETRIEVER_TOKEN", "made-up")
    seen = []

    def answer(request):
        seen.append((request.headers["Authorization"], request.json["input_state"]))
        return Reply({"results": [{"fingerprint": COOKIE}]})

    with serve(answer) as url:
        assert evaluate([EXACT], "--endpoint", url).code == 0
    assert seen == [("Bearer made-up", EXACT["input_state"])]


@given(st.lists(st.sampled_from("abcdef")), st.sets(st.sampled_from("abc")), st.integers(1, 6))
def test_each_slot_in_use_is_either_recall_or_noise(results, required, top_n):
    pinned = EvalRow("x", Place("rows"), {}, "", Expected(top_n, tuple(required)))
    score = RowScore(pinned, Retrieved(tuple(map(Hit, results))))
    assert score.recall.count + score.noise.count == min(len(results), top_n)
