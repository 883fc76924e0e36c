"""`tmbot mcp`, through the SDK's own client over stdio."""

import json
import sys
from contextlib import ExitStack, suppress

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.advisories import BOUNDS, MODEL, SECRECY, files_of, flat_report, write_lines

OVERFLOW = "Zebra crossing spills over, as CVE-2099-0001 says."
REPORTS = [flat_report("CVE-2099-0001", OVERFLOW), flat_report("noise", "Parrot repeats names.", "rejected")]


class RefusedError(Exception):
    pass


class Agent:
    def __init__(self, portal, client, folder):
        self.portal, self.client, self.folder = portal, client, folder

    def __call__(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        if result.is_error:
            raise RefusedError(result.content[0].text)
        return json.loads(result.content[0].text)

    def claim(self, words):
        return next(
            claim for claim in self("list_claims", every_passage=True)["claims"] if words in claim["text"]
        )

    def reading(self, claim_quote="write outside its buffers", report_quote="Zebra crossing"):
        entry = {"claim_quote": claim_quote, "report_quote": report_quote, "why": "It fits."}
        return {"applies": [{"claim": self.claim(claim_quote)["id"], **entry}], "doubtful": []}

    def report_id(self):
        return next(
            each["report_id"] for each in self("get_unread_reports")["reports"] if "Zebra" in each["body"]
        )


@pytest.fixture(scope="module")
def connected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agent") / "project"
    folder.mkdir()
    server = StdioServerParameters(command=sys.executable, args=["-m", "tmbot", "mcp"], cwd=folder)
    client = Client(server, client_info=Implementation(name="made-up-agent", version="1"))
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        yield Agent(portal, stack.enter_context(portal.wrap_async_context_manager(client)), folder)


@pytest.fixture
def agent(connected):
    """One server for all the tests, since it keeps nothing between calls."""
    for path in sorted(connected.folder.rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
    (connected.folder / "THREAT_MODEL.md").write_text(MODEL)
    write_lines(connected.folder / ".tmbot/history/reports.jsonl", REPORTS)
    return connected


def test_the_tools_are_these_and_say_which_of_them_write(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "list_claims": True,
        "get_unread_reports": True,
        "submit_reading": False,
        "submit_passage_readings": False,
        "try_edit": True,
        "propose_properties": True,
    }


def test_a_past_report_is_read_blind_and_the_replay_then_uses_the_reading(agent, tmbot):
    unread = agent("get_unread_reports")
    assert unread["unread"] == 2
    assert not any(word in json.dumps(unread) for word in ("2099", "noise", "rejected", "vulnerability"))
    routed = agent(
        "submit_reading", report_id=agent.report_id(), reading=agent.reading() | {"certainty": "confirmed"}
    )
    assert (routed["disposition"], routed["certainty"]) == ("VALID", "read")
    assert routed["recorded_in"] == ".tmbot/history/readings.json"
    assert agent("get_unread_reports")["unread"] == 1
    result = tmbot("run", agent.folder, "--format", "json").json["history"]["results"][0]
    assert (result["state"], result["certainty"], result["read_by"]) == (
        "backed",
        "read",
        "agent: made-up-agent",
    )


def test_a_new_report_is_routed_and_nothing_of_it_is_written(agent):
    before = files_of(agent.folder)
    reading = agent.reading("anyone can list", "member names leak")
    routed = agent("submit_reading", title="The member names leak", reading=reading)
    assert (routed["status"], routed["recorded_in"]) == ("closed", None)
    assert files_of(agent.folder) == before


def test_a_bad_reading_is_refused_with_the_reason_and_is_not_recorded(agent):
    for arguments, reason in [
        (
            {"report_id": agent.report_id(), "reading": agent.reading(report_quote="needs root")},
            "not in the report",
        ),
        ({"report_id": agent.report_id(), "reading": {}}, "`applies` is missing"),
        ({"report_id": "../../secret", "reading": agent.reading()}, "there is no report"),
        ({"reading": agent.reading()}, "give either"),
    ]:
        with pytest.raises(RefusedError, match=reason):
            agent("submit_reading", **arguments)
    assert agent("get_unread_reports")["unread"] == 2


def test_a_passage_can_be_read_but_not_confirmed(agent):
    passage = {"claim": agent.claim("extracts archives")["id"], "kind": "property", "certainty": "confirmed"}
    assert agent("submit_passage_readings", passages=[passage | {"quote": "made up"}])["refused"]
    assert agent("submit_passage_readings", passages=[passage | {"quote": "extracts archives"}])["accepted"]
    claim = agent.claim("extracts archives")
    assert (claim["kind"], claim["certainty"]) == ("property", "read")


def test_an_edit_is_tried_against_the_history_and_not_made(agent):
    agent("submit_reading", report_id=agent.report_id(), reading=agent.reading())
    old = MODEL[MODEL.index(BOUNDS) :]
    tried = agent(
        "try_edit", old_text=old, new_text=old.replace(BOUNDS, "").replace(SECRECY, SECRECY + BOUNDS)
    )
    assert (tried["new_misses"], tried["outdated_readings"]) == (["CVE-2099-0001"], 1)
    assert (agent.folder / "THREAT_MODEL.md").read_text() == MODEL
    with pytest.raises(RefusedError, match="is there 0 times"):
        agent("try_edit", old_text="no such words", new_text="")


def test_no_file_outside_the_repository_is_read_or_written(agent):
    outside = write_lines(agent.folder.parent / "outside/reports.jsonl", REPORTS)
    report_id, reading, before = agent.report_id(), agent.reading(), files_of(outside.parent)
    with pytest.raises(RefusedError, match="not a file of the threat model"):
        agent("try_edit", path="../outside/reports.jsonl", old_text="Zebra", new_text="")
    history = agent.folder / ".tmbot/history"
    (history / "readings.json").symlink_to(outside.parent / "readings.json")
    with suppress(RefusedError):
        agent("submit_reading", report_id=report_id, reading=reading)
    history.rename(history.with_name("old"))
    history.symlink_to(outside.parent)
    with pytest.raises(RefusedError):
        agent("get_unread_reports")
    assert files_of(outside.parent) == before


def test_a_long_model_comes_in_pages_with_nothing_left_out(agent):
    extra = "".join(f"- Colour scheme {number} is not promised to stay pleasant.\n" for number in range(300))
    (agent.folder / "THREAT_MODEL.md").write_text(MODEL + extra)
    pages = [agent("list_claims")]
    while pages[-1]["next_offset"]:
        pages.append(agent("list_claims", offset=pages[-1]["next_offset"]))
    assert len(pages) > 1
    assert len({claim["id"] for page in pages for claim in page["claims"]}) == 303


def test_init_adds_a_skill_that_names_each_tool_and_is_not_taken_for_a_model(agent, tmbot):
    (agent.folder / "THREAT_MODEL.md").unlink()
    written = tmbot("init", agent.folder, "--skill", "--workflows", "none", "--format", "json").json[
        "written"
    ]
    skills = [(agent.folder / path).read_text() for path in written if path.endswith("/tmbot/SKILL.md")]
    tools = agent.portal.call(agent.client.list_tools).tools
    assert len(skills) == 2
    assert all(f"`{tool.name}`" in skill for tool in tools for skill in skills)
    assert tmbot("check", agent.folder).code == 2


def test_without_the_sdk_it_says_what_to_install(tmbot, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    run = tmbot("mcp")
    assert (run.code, "`mcp` extra" in run.err) == (3, True)


def test_an_agent_rewords_a_proposal_and_gets_an_unconfirmed_patch(agent):
    report = flat_report("CVE-2099-0002", "A member name leads to command injection.")
    write_lines(agent.folder / ".tmbot/history/reports.jsonl", [report])
    before = files_of(agent.folder)
    [draft] = agent("propose_properties")["proposals"]
    assert "member name" in draft["reports"][0]
    offer = agent(
        "propose_properties", wordings=[{"id": draft["id"], "text": "No member name reaches a shell"}]
    )
    assert offer["proposals"][0]["backs"] == ["CVE-2099-0002"]
    assert "No member name reaches a shell." in offer["patch"]
    assert "(inferred" in offer["patch"]
    with pytest.raises(RefusedError, match="provenance tag"):
        agent("propose_properties", wordings=[{"id": draft["id"], "text": "It holds (maintainer, 2026-01)."}])
    assert files_of(agent.folder) == before
