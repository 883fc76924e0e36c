from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmbot.base.place import Place
from tmbot.base.tree import EditedTree
from tmbot.model.claim import Claim, Provenance
from tmbot.model.reading import read_model
from tmbot.model.threat_model import Companion, Label, Question
from tmbot.model.vocabulary import Basis, Disposition, ModelStatus, Policy, Tier
from tmbot.triage.gate import CloseStatus, gate
from tmbot.triage.reading import Match, Reading
from tmbot.triage.router import route

CLOSED, PROVISIONAL, ESCALATED = CloseStatus
NON_FINDING, COMPONENT, BUILD, DEPENDENCY, INPUT, ADVERSARY, DISCLAIMED, VALID, HARDENING, GAP = Disposition
CLOSING = [NON_FINDING, COMPONENT, BUILD, DEPENDENCY, INPUT, ADVERSARY, DISCLAIMED]
EMPTY = read_model(EditedTree(None, {"MODEL.md": b"# Threat model\n\nNothing yet.\n"}), "MODEL.md")


def claim(disposition, basis=Basis.DOCUMENTED, line=1, **details):
    details.setdefault("provenance", basis and Provenance(basis))
    return Claim(None, f"Claim {line}", Place("MODEL.md", line), disposition=disposition, **details)


def model_of(*claims, **details):
    return EMPTY._replace(claims=claims, **details)


def matches(*claims):
    return tuple(Match(each, "it fits") for each in claims)


def ruling_on(*claims, **details):
    return route(model_of(*claims, **details), Reading(matches(*claims)))


def test_the_order_of_precedence_is_the_formats():
    assert [each.value for each in sorted(Disposition, key=lambda each: each.precedence)] == [
        "KNOWN-NON-FINDING",
        "OUT-OF-MODEL: unsupported-component",
        "OUT-OF-MODEL: non-default-build",
        "OUT-OF-MODEL: dependency-contract",
        "OUT-OF-MODEL: trusted-input",
        "OUT-OF-MODEL: adversary-not-in-scope",
        "BY-DESIGN: property-disclaimed",
        "VALID",
        "VALID-HARDENING",
        "MODEL-GAP",
    ]


def test_of_any_two_that_fit_the_earlier_wins_whichever_the_reader_put_first():
    for earlier, later in combinations([*CLOSING, VALID, HARDENING], 2):
        assert ruling_on(claim(later), claim(earlier, line=2)).disposition is earlier


def test_nothing_that_fits_is_a_gap():
    routing = ruling_on(claim(None))
    assert (str(routing), routing.claim, routing.closes) == ("MODEL-GAP", None, False)


def test_among_equals_the_firmest_claim_licenses_and_then_the_readers_first():
    guess, first, second = claim(INPUT, Basis.INFERRED), claim(INPUT, line=3), claim(INPUT, line=2)
    assert ruling_on(guess, first, second).claim == first


def test_a_close_still_shows_the_property_that_it_outranks():
    promise = claim(VALID, line=2)
    routing = ruling_on(promise, claim(DISCLAIMED))
    assert (str(routing), routing.backing.claim) == ("BY-DESIGN: property-disclaimed (closed)", promise)


@pytest.mark.parametrize("policy", Policy)
@pytest.mark.parametrize("disposition", CLOSING)
def test_the_gate_is_the_same_for_every_route_and_policy_unless_the_claim_is_an_assumption(
    disposition, policy
):
    def status(basis, model_status=ModelStatus.DRAFT):
        return gate(model_of(policy=policy, status=model_status), claim(disposition, basis))

    assert status(Basis.DOCUMENTED) is status(Basis.MAINTAINER) is CLOSED
    assert status(Basis.INFERRED) is status(Basis.INFERRED, ModelStatus.ACCEPTED) is ESCALATED
    assert status(None, ModelStatus.ACCEPTED) is status(None, None) is CLOSED
    for unsettled in (ModelStatus.DRAFT, ModelStatus.UNRATIFIED_DRAFT, ModelStatus.UNDER_REVIEW):
        assert status(None, unsettled) is ESCALATED


@pytest.mark.parametrize(
    ("disposition", "tier", "relaxed", "on_silence"),
    [
        (NON_FINDING, Tier.CORRECTNESS_ONLY, ESCALATED, ESCALATED),
        (COMPONENT, None, PROVISIONAL, CLOSED),
        (BUILD, None, PROVISIONAL, CLOSED),
        (DEPENDENCY, Tier.CORRECTNESS_ONLY, ESCALATED, ESCALATED),
        (INPUT, None, PROVISIONAL, CLOSED),
        (ADVERSARY, None, PROVISIONAL, CLOSED),
        (DISCLAIMED, Tier.CORRECTNESS_ONLY, PROVISIONAL, CLOSED),
        (DISCLAIMED, Tier.SECURITY_CRITICAL, ESCALATED, ESCALATED),
        (DISCLAIMED, None, ESCALATED, ESCALATED),
    ],
)
def test_an_assumption_or_the_docs_silence_closes_only_where_little_is_at_stake(
    disposition, tier, relaxed, on_silence
):
    assumed = claim(disposition, Basis.ASSUMPTION, tier=tier)
    silent = assumed._replace(provenance=Provenance(Basis.DOCUMENTED, rests_on_silence=True))
    assert gate(model_of(policy=Policy.STRICT), assumed) is ESCALATED
    assert gate(model_of(policy=Policy.RELAXED), assumed) is relaxed
    assert gate(model_of(), silent) is on_silence


def test_an_escalated_report_keeps_its_disposition_and_names_the_question_that_is_still_open():
    answered, waiting = (
        Question("Q1", "?", Place("MODEL.md"), answered=True),
        Question("Q2", "?", Place("MODEL.md")),
    )
    guess = claim(INPUT, provenance=Provenance(Basis.INFERRED, questions=("Q1", "Q2")))
    routing = ruling_on(guess, questions=(answered, waiting))
    assert (routing.disposition, routing.status, routing.blocked_by) == (INPUT, ESCALATED, waiting)
    assert not routing.closes


def test_the_models_own_label_is_used():
    assert str(ruling_on(claim(INPUT, label="NOT-OURS"))) == "NOT-OURS (closed)"


def test_at_most_three_closing_claims_are_exposed_and_none_of_them_closes():
    promise, *closing = claim(VALID), *(claim(DISCLAIMED, line=line) for line in range(2, 7))
    routing = route(model_of(promise, *closing), Reading(matches(promise), matches(promise, *closing)))
    assert routing.disposition is VALID
    assert routing.exposed_to == matches(*closing[:3])


def test_an_outranked_close_is_exposed_with_its_own_evidence():
    first, second = claim(INPUT), claim(DISCLAIMED, line=2)
    reading = Reading(matches(first, second), (Match(second, "it is alike"), Match(first, "it is alike")))
    assert route(model_of(first, second), reading).exposed_to == matches(second)


def test_a_sidecar_can_back_a_report_but_not_close_one():
    model = model_of(sidecar=Companion("model.yaml", b""))
    promise, disclaimer = (claim(each)._replace(place=Place("model.yaml")) for each in (VALID, DISCLAIMED))
    assert route(model, Reading(matches(promise))).disposition is VALID
    assert str(route(model, Reading(matches(disclaimer)))) == "unscored"


def test_a_failed_reading_is_unscored_whatever_else_it_says():
    routing = route(
        model_of(claim(INPUT)), Reading(matches(claim(INPUT)), failure="cut off", notes=("long",))
    )
    assert (routing.disposition, routing.failure, routing.notes, routing.closes) == (
        None,
        "cut off",
        ("long",),
        False,
    )


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("valid", "VALID"),
        ("out-of-model:  Trusted-Input", "OUT-OF-MODEL: trusted-input (closed)"),
        ("accepted", "ACCEPTED"),
        ("shelved", "SHELVED (closed)"),
        ("perhaps", "unscored"),
    ],
)
def test_a_bare_label_is_uncited_and_closes_if_it_cannot_be_classed(label, shown):
    model = model_of(labels=(Label("ACCEPTED", 1, VALID), Label("SHELVED", 2, None)))
    routing = route(model, Reading(bare_label=label))
    assert (str(routing), routing.uncited) == (shown, shown != "unscored")


any_claims = st.lists(
    st.builds(
        claim,
        st.sampled_from([None, *CLOSING, VALID, HARDENING]),
        st.sampled_from([None, *Basis]),
        st.integers(1, 9),
        tier=st.sampled_from([None, *Tier]),
    ),
    max_size=6,
)
any_header = st.fixed_dictionaries(
    {"policy": st.sampled_from(Policy), "status": st.sampled_from([None, *ModelStatus])}
)


@given(any_claims, any_claims, any_header, st.data())
def test_a_close_always_cites_a_claim_of_the_model_that_applies_and_is_no_guess(
    claims, invented, header, data
):
    applies = [each for each in claims + invented[:1] if data.draw(st.booleans())]
    routing = route(model_of(*claims, **header), Reading(matches(*applies), matches(*claims)))
    assert bool(routing.failure) == any(each not in claims for each in applies)
    if routing.closes:
        assert routing.claim in claims
        assert routing.claim in applies
        assert routing.claim.closes
        assert routing.claim.provenance != Provenance(Basis.INFERRED)


@given(any_claims, any_header, st.randoms())
def test_the_readers_order_changes_neither_disposition_nor_status(claims, header, random):
    one, other = ruling_on(*claims, **header), ruling_on(*random.sample(claims, len(claims)), **header)
    assert (one.disposition, one.status) == (other.disposition, other.status)


@given(any_claims, any_header)
def test_exposure_alone_is_always_a_gap(claims, header):
    assert route(model_of(*claims, **header), Reading(exposed_to=matches(*claims))).disposition is GAP
