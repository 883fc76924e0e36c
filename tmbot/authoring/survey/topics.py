"""What code does that reports are often about. A sign raises a question, and is never a finding."""

from collections.abc import Iterator, Sequence

from tmbot.authoring.survey.facts import Survey, Topic
from tmbot.authoring.survey.page import spans
from tmbot.base.place import Place
from tmbot.rules.effects import Effect, Language

ROBUSTNESS = Topic(
    "takes input",
    "Is it a vulnerability if hostile input causes a crash, a hang or the exhaustion of memory?",
    "Robustness",
    "No input runs code, crashes the process, or uses time or memory out of all proportion to its size.",
)
MEMORY = Topic(
    "manages memory by hand",
    "Is memory safety promised for every input?",
    "Memory safety",
    "No input causes a read or write out of bounds, a use after free, or a read of uninitialized memory.",
    r"\b(?:\w?memcpy|memmove|strcpy|strcat|sprintf|realloc)\(|\bunsafe (?:\{|fn)|\bunsafe\.Pointer\b",
    (Language.C, Language.RUST, Language.GO),
)
OBJECTS = Topic(
    "rebuilds objects from bytes",
    "Is that safe if an attacker wrote the bytes?",
    "Safe deserialization",
    "Deserializing untrusted data never runs code or creates an object of the sender's choosing.",
    r"\b(?:pickle|marshal|dill)\.loads?\(|\byaml\.(?:unsafe_)?load\(|\bnew (?:ObjectInputStream|XMLDecoder)\("
    r"|\bgob\.NewDecoder\(|\bv8\.deserialize\(|\bbincode::deserialize",
)
EVALUATION = Topic(
    "loads or evaluates code",
    "Is input kept from choosing that code?",
    "No code injection",
    "Untrusted input is never evaluated as code, and never chooses a module to load.",
    r"(?<![\w.>])(?<!def )(?:eval|dlopen|__import__)\(|\bnew Function\(|\bvm\.runIn|\bimport_module\("
    r"|\bClass\.forName\(|\bplugin\.Open\(|\brequire\([a-z]\w*+\)",
)
THREADS = Topic(
    "uses threads or locks",
    "Is a race that an attacker can steer a vulnerability?",
    "No exploitable races",
    "No race condition lets one request corrupt or read the state of another.",
    r"\bpthread_(?:create|mutex_lock)\(|\bstd::(?:thread|mutex)\b|\bthreading\.[A-Z]\w++\(|\bsync\.(?:RW)?Mutex\b"
    r"|\bgo func\(|\bthread::spawn\(|\bMutex::new\(|\bsynchronized\b|\bnew Thread\(",
)
COMPRESSION = Topic(
    "expands compressed data",
    "Is the expanded size limited here, and not left to the caller?",
    "Bounded decompression",
    "A decompression bomb cannot cause memory exhaustion.",
    r"\b(?:zlib|gzip|bz2|lzma)\.(?:decompress|open|createInflate|createGunzip|NewReader)|\bflate\.NewReader"
    r"|\binflateInit2?\(|\bnew (?:GZIP|Inflater)InputStream\(|\b(?:Gz|Zlib|Deflate)Decoder\b",
)
# The gravest first.
TOPICS = (
    MEMORY,
    OBJECTS,
    Topic(
        "unpacks archives or serves files by name",
        "Does every path stay inside the folder that was given?",
        "No path traversal",
        "No name or link in the input leads to a read or write outside the folder that was given.",
        r"\.extractall\(|\b(?:tar|zip)\.(?:New|Open)Reader\(|new Zip(?:InputStream|File)\(|\bfn unpack\w*+"
        r"|\bsend(?:File|_file|_from_directory)\(|\bhttp\.(?:FileServer|ServeFile)\(",
    ),
    Topic(
        "escapes or sanitizes markup",
        "Is that output promised to be safe in a page?",
        "No cross-site scripting",
        "Escaped or sanitized output never runs script in the contexts that the documentation names.",
        r"\b(?:escape_?[hH](?:tml|TML)|html\.[eE]scape\w*+|sanitize_?(?i:html|css|token)\w*+)\("
        r"|\bclass (?:Cleaner|\w*Sanitizer\w*+)\b",
    ),
    Topic(
        "handles credentials",
        "Do they guard what they should, and go only where they should?",
        "Credentials",
        "Authentication cannot be bypassed, and credentials never leak to a party that they are not for.",
        r"\b(?:bcrypt|argon2|jwt)[.:]+\w|\bsasl_\w++\(|(?i:basic_?auth)\w{0,40}+\("
        r"|\b(?:authenticate|check_?[pP]assword)\w*+\(",
    ),
    Topic(
        "checks signatures",
        "Is every forged or altered message refused?",
        "No forgery",
        "A message with a forged signature is never accepted, whatever key or algorithm it names.",
        r"\b(?:jws|jwt|hmac|rsa|ecdsa|ed25519)(?:\.|::)(?:[vV]erify\w*+|Equal|compare_digest)\("
        r"|\bcreate(?:Verify|Hmac)\(|\bEVP_(?:Digest|PKEY_)?[vV]erify\w*+\(|\b(?:Signature|Mac)\.getInstance\(",
    ),
    Topic(
        "sets up TLS",
        "Is a server's certificate verified by default?",
        "Certificate validation",
        "By default, a TLS connection is never made to a server whose certificate fails validation.",
        r"\bSSL_CTX_new\((?!\w*server)|\bssl\.(?:create_default_context|SSLContext)\(|\bcert_reqs\b"
        r"|\btls\.(?:Client|Dial|connect)\b|\bSSLContext\.getInstance|\.setSSLSocketFactory\("
        r"|\b(?:rustls|native_tls)::",
    ),
    Topic(
        "queries a database",
        "Does input always stay data in a query?",
        "No SQL injection",
        "Untrusted input never changes the meaning of a database query.",
        r"\b(?:cursor|cur|conn|connection|db)\.(?:execute|executemany|Exec|Query|QueryRow|query)\("
        r"|\.(?:prepareStatement|executeQuery)\(|\b(?:sqlite3_(?:exec|prepare\w*+)|mysql_query|PQexec)\(",
    ),
    Topic(
        "parses XML",
        "Are external entities and entity expansion turned off by default?",
        "No XML external entities",
        "By default, parsing XML never loads an external entity or expands entities without bound.",
        r"\b(?:ElementTree|etree|minidom)\.(?:parse|fromstring)|\b(?:SAXParser|XMLInput)Factory\."
        r"|\b(?:[bB]uilder|newDocumentBuilder\(\))\.parse\(new InputSource|\bxmlRead(?:Memory|File)\("
        r"|\bXML_ParserCreate\(",
    ),
    EVALUATION,
    COMPRESSION,
    THREADS,
)
_OF_EFFECTS = {
    Effect.PROCESSES: Topic(
        "starts processes",
        "Is input kept from choosing the program or its options?",
        "No command injection",
        "Untrusted input never chooses a program to run, an option of it, or shell syntax.",
    ),
    Effect.NETWORK: Topic(
        "uses the network",
        "Is the other end of a connection an adversary?",
        "Hostile peers",
        "A remote peer cannot crash the process, or read or change the data of another connection.",
    ),
    Effect.FILES: Topic(
        "opens files",
        "Is input kept from choosing the path?",
        "Only the files that were named",
        "Input never leads to a read or write of a file that the operator or the caller did not name.",
    ),
}


def raised_by(survey: Survey) -> Iterator[tuple[Topic, list[Place]]]:
    """Each topic that the source shows, and where. Threads and files, which most code has, come last."""
    parts = survey.components
    seen = {topic: [place for one in parts for place in one.topics.get(topic, ())] for topic in TOPICS}
    for effect, topic in _OF_EFFECTS.items():
        seen[topic] = [place for one in parts for place in one.effects.get(effect, ())]
    for topic in sorted(seen, key=lambda topic: topic in (THREADS, _OF_EFFECTS[Effect.FILES])):
        if seen[topic]:
            yield topic, seen[topic]


def question_about(topic: Topic, places: Sequence[Place]) -> str:
    return f"The source {topic.doing} ({spans(places[:3])}). {topic.question}"
