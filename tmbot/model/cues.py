"""The wording by which a model takes a side: "out of scope", "is trusted", "is a vulnerability"."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import pairwise, takewhile

from tmbot.model.vocabulary import Disposition
from tmbot.text.phrases import Meaning, Mention, Phrasebook, Sentence
from tmbot.text.sentences import sentences
from tmbot.text.words import CONDITIONS, EXCEPTIONS, NEGATIONS, stem, word_set, words


class Cue(Enum):
    TRUSTED = auto()
    NOT_PROVIDED = auto()
    EXCLUDED = auto()
    NOT_A_VULNERABILITY = auto()
    CONDITION = auto()  # one that a report must meet
    UNTRUSTED = auto()
    IN_SCOPE = auto()
    VULNERABILITY = auto()
    PROVIDED = auto()

    @property
    def closes(self) -> bool:
        return not self.backs and self is not Cue.UNTRUSTED

    @property
    def backs(self) -> bool:
        return self in (Cue.IN_SCOPE, Cue.VULNERABILITY, Cue.PROVIDED)

    @property
    def is_verdict(self) -> bool:
        """It judges reports. The others describe the software, and may be said in passing."""
        return self not in (Cue.TRUSTED, Cue.UNTRUSTED, Cue.NOT_PROVIDED, Cue.PROVIDED)


class Hint(Enum):
    """Wording that is too common to take a side by itself."""

    PROMISE = auto()
    LACK = auto()
    DUTY = auto()
    ASSUMPTION = auto()
    RELIANCE = auto()
    PLAN = auto()
    DISCLAIMER = auto()  # it can mean nothing else even among promises, where "does not provide" may be one
    HARM = auto()
    PROCESS = auto()


# The reason says more than the verdict, so it comes first: "is trusted, so that is out of scope".
BY_CUE: Mapping[Cue, Disposition] = {
    Cue.TRUSTED: Disposition.TRUSTED_INPUT,
    Cue.NOT_PROVIDED: Disposition.PROPERTY_DISCLAIMED,
    Cue.EXCLUDED: Disposition.UNSUPPORTED_COMPONENT,
    Cue.NOT_A_VULNERABILITY: Disposition.KNOWN_NON_FINDING,
    Cue.CONDITION: Disposition.KNOWN_NON_FINDING,
    Cue.VULNERABILITY: Disposition.VALID,
    Cue.IN_SCOPE: Disposition.VALID,
    Cue.PROVIDED: Disposition.VALID,
}
_GROUPS = {
    "not": "not never cannot",
    "is": "is are be remain",
    "judge": "consider treat regard classify view seen count qualify constitute represent accept handle deem "
    "request assign",
    "issue": "issue bug problem flaw finding defect concern",
    "defend": "protect defend guard prevent mitigate",
    "safe": "safe secure secret confidential private isolated sandboxed hardened encrypted authenticated",
    "defence": "authentication authorization encryption isolation protection mitigation defense defence "
    "validation verification sandbox limit",
    "party": "user operator caller application developer programmer deployer deployment integrator embedder "
    "consumer administrator admin you your reporter maintainer",
}
_WORDING: Mapping[Cue | None, str] = {
    # Idioms, which hold one of the other phrases and take no side.
    None: "trusted computing|platform|component, not provide access, "
    "not all|every ... vulnerability, not all|every ... @is ... vulnerability",
    Cue.NOT_A_VULNERABILITY: """
        @not ... vulnerability|cve, @not ... security @issue|release|advisory, not a ... @issue,
        @not @judge ... valid|security|report, @not be @judge ... valid, not qualify|eligible,
        rather than ... vulnerability, non vulnerability|vuln|finding|security|issue|threat,
        false positive $, @is|as|known|common|likely|:|— ... false positive,
        considered|as invalid, not to report,
        @is ... =intended|expected|documented behavior|behaviour, working as intended
    """,
    Cue.NOT_PROVIDED: """
        not ... provide|guarantee|@defend|aim|attempt|claim|promise|seek|try, cannot ... guarantee|@defend,
        not =designed|intended|meant to|as|for, not ... =considered @safe, =left|delegated to ... @party,
        =disclaimed, consider ... insecure|unsafe, no promise|commitment|attempt|effort, make no claim,
        no ... guarantee, @is =claimed|promised|guaranteed,
        not a ... sandbox|boundary|substitute|replacement, not security boundary,
        is|unsafe|insecure by design,
        =accepted risk, =accepted|known limitation, risk =accepted, risk is =accepted
    """,
    Cue.EXCLUDED: """
        out of scope|model, out of the|our|this scope|model, outside ... scope|model|boundary,
        beyond ... scope, not ... in|within|part ... scope|model, @is =excluded from ... scope|model,
        not cover, not apply if|when, non goal|capability, not interested in
    """,
    Cue.UNTRUSTED: """
        @not trust, no longer trust, @not be|considered|fully|implicitly|automatically ... =trusted,
        ^ untrusted, @is|as|considered ... untrusted, @is|as|considered attacker controlled,
        @is =trusted after|once, @is =trusted only after|once,
        ^ =trusted and|or|versus|vs untrusted
    """,
    Cue.TRUSTED: """
        =trusts, we trust, ^ =trusted, @is|as|considered|fully|also|:|— =trusted, ( =trusted ),
        assume|presume ... =trusted, @is trust root|anchor
    """,
    Cue.IN_SCOPE: """
        in|within scope|model, in|within the scope of, ^ exception $, ^ exception :|to,
        @not|longer ... out of scope|model, @not|longer ... false positive, @not|longer =excluded
    """,
    Cue.VULNERABILITY: """
        @is|@judge|as a ... vulnerability, @is|@judge|as a ... security @issue,
        @is likely|usually|generally a ... vulnerability, =are|considered|as|be vulnerability,
        =are|considered|as|be security|valid vulnerability|@issue, examples of ... vulnerability,
        request|assign ... cve, a vulnerability, a security @issue
    """,
    Cue.PROVIDED: """
        =protects|defends|guarantees|ensures :|that|against, =guarantees the following,
        we protect|defend against, should|must not ... able|possible
    """,
    Cue.CONDITION: """
        must|should not ... rely|depend|require|assume|exceed|involve, must be possible,
        must ... demonstrate|show|exploitable|reproducible|triggerable|reachable|affect|occur|meet
    """,
}
_HINTS = {
    Hint.PROMISE: """
        must|shall|never, will @not|always, should always, should be @safe, fail closed,
        =prevents|ensures|enforces|rejects|blocks, @is =prevented|mitigated|blocked|rejected|defeated by,
        aim|seek|designed|goal ... to ... provide|ensure|preserve|allow|@defend
    """,
    Hint.LACK: """
        @is|provide|offer no ... @defence,
        ^ no @defence is|at, ^ no @defence $, @is not @safe|sufficient|enough,
        @not ... implemented|enforced|supported, unmitigated, best effort, =accepted :,
        do not sandbox|isolate|validate|sanitize|sanitise|encrypt|authenticate|verify
    """,
    Hint.DUTY: """
        @party must|should|responsib*, @party ... is|are|s responsib*, responsibility of ... @party,
        up to ... @party
    """,
    Hint.ASSUMPTION: "=assumes, we assume|presume, assumption that, @is ... =assumed|presumed",
    Hint.RELIANCE: """
        trust*|secur*|honest*|correct*|right|sound|reliabl*|authentic|intact|uncompromised|protected|safe,
        @not ... compromis*|malicious|hostile|access|control|broken|tamper*|share
    """,
    Hint.PLAN: """
        todo|tbd|yet, =planned, in progress, under review|investigation, ^ =should|will|needs|could,
        to|will be =fixed|added|implemented|addressed, need|must ... =fix, =was|were =fixed
    """,
    Hint.DISCLAIMER: """
        no|not ... guarantee|promise|commitment, @is =claimed|promised,
        not ... =provided, not provide ... @defence,
        not @defend ... against|from, not ... vulnerability, not ... security @issue, =accepted risk,
        @is|:|— ... out of scope|model, fully =trusted, not a ... boundary|sandbox
    """,
    Hint.PROCESS: "report|reporter|email|advisory|triage|team|submit|please|bounty|acknowledg*",
    Hint.HARM: """
        attack*|malicious|hostile|untrusted|unauthori*|unauthenticated|crafted|exploit*|inject*|bypass,
        escap*|escalat*|leak*|exfiltrat*|disclos*|expos*|tamper*|spoof*|forg*|hijack*|theft|crash|panic,
        overflow|corrupt*|traversal|denial|exhaust*|execution|xss|csrf|ssrf|rce|dos,
        safe*|integrity|confidentiality|isolation|ensure|enforce|prevent|protect
    """,
}


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


_NEW_CLAUSE = _stems("and but because so if when that which is are only just ( )")
_JUDGING, _IS = _stems(_GROUPS["judge"]), _stems(_GROUPS["is"])
_REPORTS = _stems("report vulnerability exploit submission poc proof denial dos")
_REPORTED = _REPORTS | _stems("attack crash issue bug cve following")
_VALIDITY = _stems("valid invalid eligible qualify")
_FINITE = _stems("is are")
_STANDING = _IS | _stems("as considered deemed fall lie live sit stay — : ( , /")
_PLACES = _stems("out outside beyond")
_ORDERS = _stems("must should will please")
_ASKING = _stems("if whether when unless think believe")
_NONE = _stems("no none nothing neither only")
_PAST = _stems("did was were previously formerly")
_RELATIVE = _stems("that which who")
_MAIN_VERBS = _stems("is are should must can may will")
_IN_PART = _stems("semi partially partly less least never not")
_IMPERATIVES = word_set("""
    add adopt always apply avoid configure consider deploy disable do enable ensure follow implement install
    keep make monitor never pin prefer put restrict review rotate run set update upgrade use
""")
_QUALIFIERS = EXCEPTIONS | CONDITIONS | word_set("then still remain remains")
_INSERTION = re.compile(
    r"not(?:, \w[\w ]{1,30},| \((?!yet)\w[\w ]{1,30}\))"
)  # "is not, by itself, a vulnerability"
_NEAR = 8  # words within which a subject or a condition stands before its verb
_FAR = 30


@lru_cache(maxsize=256)  # a heading or an introduction is asked about for each entry below it
def cues_in(text: str) -> tuple[Cue, ...]:
    """In order. What is in code, such as the name of a disposition, gives none."""
    return tuple(cue for sentence in _sentences(text) for cue in _cues_of(sentence))


def first_cue(text: str) -> Cue | None:
    return next(iter(cues_in(text)), None)


@lru_cache(maxsize=16)
def hints_in(text: str) -> frozenset[Hint]:
    return frozenset(found.meaning for sentence in _sentences(text) for found in _hints().find(sentence))


def without_premise(sentence: str) -> str:
    """`If the peer does not provide one, it is refused` takes no side before its comma."""
    premise, comma, rest = sentence.partition(", ")
    return rest if comma and premise.startswith(("If ", "When ", "Unless ")) else sentence


def is_conditional(sentence: str) -> bool:
    """Whether it states an exception rather than the rule."""
    return not _QUALIFIERS.isdisjoint(words(sentence))


def is_advice(sentence: str) -> bool:
    """Whether it tells someone what to do, where a promise would say what is done."""
    first, second, *_ = *re.findall(r"[\w'`-]+", sentence.lower()), "", ""
    return first in _IMPERATIVES and not (first in ("always", "never") and re.search("[^s]s$|ed$", second))


def _sentences(text: str) -> Iterator[Sentence]:
    return map(Sentence.of, sentences(_INSERTION.sub("not", "x".join(text.split("`")[::2]))))


def _phrasebook(wording: Mapping[Meaning, str]) -> Phrasebook[Meaning]:
    entries = ((phrase, meaning) for meaning, phrases in wording.items() for phrase in phrases.split(","))
    return Phrasebook(entries, _GROUPS)


_cues = cache(lambda: _phrasebook(_WORDING))
_hints = cache(lambda: _phrasebook(_HINTS))


def _cues_of(sentence: Sentence) -> Iterator[Cue]:
    """Where phrases overlap, the one that starts first and goes furthest counts: "not out of scope"."""
    read_to = 0
    for mention in sorted(_cues().find(sentence), key=lambda one: (one.start, -one.end)):
        if mention.meaning is None:
            read_to = max(read_to, mention.end)
        elif mention.start >= read_to and (cue := _in_its_clause(mention)):
            read_to = mention.end
            yield cue


def _in_its_clause(mention: Mention[Cue | None]) -> Cue | None:
    """What a phrase comes to, given the words around it."""
    cue, said = mention.meaning, mention.sentence.words
    before = said[max(mention.start - _NEAR, 0) : mention.start]
    is_broken = mention.skipped & (_NEW_CLAUSE | NEGATIONS)
    if is_broken or not _PAST.isdisjoint(before[-2:]) or _is_in_the_subject(mention):
        return None
    if cue is Cue.VULNERABILITY:
        return _as_judged(mention)
    return cue if _holds(mention, before) else None


def _holds(mention: Mention[Cue | None], before: tuple[str, ...]) -> bool:
    cue, said = mention.meaning, mention.sentence.words
    own, after = said[mention.start : mention.end], said[mention.end : mention.end + 2]
    if cue is Cue.CONDITION:
        return not _REPORTS.isdisjoint(before + said[:2])
    if own[-1] in _VALIDITY:  # of a report, and not of a token
        return not _REPORTED.isdisjoint(said[max(mention.start - _FAR, 0) : mention.end + _NEAR])
    if cue is Cue.NOT_A_VULNERABILITY:  # "do not disclose vulnerabilities" judges nothing
        is_order = not _ORDERS.isdisjoint(before[-2:]) or (
            before[-1:] == ("do",) and before[-2:-1] in ((), (",",))
        )
        return not is_order or not _JUDGING.isdisjoint(own)
    if cue is Cue.NOT_PROVIDED and own[0] in _IS:  # "no kind of secrecy is claimed"
        return said[0] == "no"
    if cue is Cue.NOT_PROVIDED:  # not "a client that does not provide a token"
        return (_RELATIVE | {"if"}).isdisjoint(before[-2:])
    if cue is Cue.TRUSTED:
        return said[0] not in _NONE and _IN_PART.isdisjoint(before[-1:] + own)
    if cue is Cue.EXCLUDED and own[-1] == "cover":  # not "not covered by tests"
        return after[:1] != ("by",) or not {"this", "the", "our"}.isdisjoint(after)
    if cue is Cue.EXCLUDED and own[0] in _PLACES:  # not "writes outside the model folder"
        is_last = own[0] == "out" and "".join(after[:1]) in ",;:—()"
        return not before or is_last or not _STANDING.isdisjoint(before[-4:])
    return True


def _is_in_the_subject(mention: Mention[Cue | None]) -> bool:
    """As in "calls that are out of scope are refused", which excludes nothing."""
    said = mention.sentence.words
    before = said[max(mention.start - 3, 0) : mention.start]
    after = takewhile(
        lambda word: word not in _NEW_CLAUSE - _FINITE and word not in ",;:—", said[mention.end :]
    )
    return not _RELATIVE.isdisjoint(before) and not _MAIN_VERBS.isdisjoint(after)


def _as_judged(mention: Mention[Cue | None]) -> Cue | None:
    """It may be denied from far off: "we do not consider a flood of requests to be a vulnerability"."""
    said = mention.sentence.words
    before = said[max(mention.start - _FAR, 0) : mention.start + 1]
    if "none" in before[-_NEAR:] or any(
        one in NEGATIONS and verb in _JUDGING for one, verb in pairwise(before)
    ):
        return Cue.NOT_A_VULNERABILITY
    clause = list(takewhile(lambda word: word not in ",;:", reversed(before[-_NEAR - 1 :])))
    predicate = takewhile(lambda word: word not in _FINITE, clause)
    if not _ASKING.isdisjoint(clause) or not (NEGATIONS | {"avoid"}).isdisjoint(predicate):
        return None
    if said[mention.start] == "a" or (said[mention.start] == "as" and _JUDGING.isdisjoint(before)):
        return None
    around = said[max(mention.start - 2, 0) : mention.end + _NEAR]
    is_required = "must" in said and "to" in before[-3:]  # "to be considered one, it must ..."
    return Cue.CONDITION if is_required or "only" in (said[0], *around) else Cue.VULNERABILITY
