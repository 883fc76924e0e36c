"""What source code does to its host, as far as its text shows."""

import posixpath
import re
from enum import StrEnum
from functools import cache


class Effect(StrEnum):
    NETWORK = "network sockets"
    PROCESSES = "child processes"
    ENVIRONMENT = "environment variables"
    FILES = "the file system"
    SIGNALS = "signal handlers"


class Language(StrEnum):
    PYTHON = "Python"
    JAVASCRIPT = "JavaScript"
    C = "C and C++"
    GO = "Go"
    RUST = "Rust"
    JAVA = "Java"


_SUFFIXES = {
    Language.PYTHON: "py pyx",
    Language.JAVASCRIPT: "js mjs cjs jsx ts mts cts tsx",
    Language.C: "c h cc cpp cxx hh hpp",
    Language.GO: "go",
    Language.RUST: "rs",
    Language.JAVA: "java kt scala groovy",
}
_LANGUAGES = {
    f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()
}

_PYTHON_IMPORT = r"^[ \t]*+(?:import|from) (?:{})\b"
_NODE_IMPORT = r"""(?:require\(|from |import\()["'](?:node:)?(?:{})["']"""
_C_CALL = r"(?<![\w.>])(?:{})\s*\("
_SIGNS = {
    Language.PYTHON: {
        Effect.NETWORK: _PYTHON_IMPORT.format(
            r"socket|socketserver|requests|httpx|aiohttp|urllib3|urllib\.request|http\.(?:client|server)|smtplib|ftplib"
        )
        + r"|\b(?:urlopen|open_connection|create_connection|socket\.socket)\(",
        Effect.PROCESSES: _PYTHON_IMPORT.format("subprocess|multiprocessing")
        + r"|\bos\.(?:system|popen|fork|exec\w+|spawn\w+)\(|\bsubprocess\.\w+\(|\bcreate_subprocess_\w+\(",
        Effect.ENVIRONMENT: r"\bos\.(?:environ\b|getenv\(|putenv\()",
        Effect.FILES: r"(?<![\w.])(?<!def )open\(|\.(?:read|write)_(?:text|bytes)\("
        r"|\bshutil\.|\bos\.(?:remove|makedirs)\(",
        Effect.SIGNALS: r"\bsignal\.signal\(|\.add_signal_handler\(",
    },
    Language.JAVASCRIPT: {
        Effect.NETWORK: _NODE_IMPORT.format("net|https?|http2|dgram|tls|axios|undici")
        + r"|(?<![\w.])fetch\(|\bnew (?:WebSocket|XMLHttpRequest)\b",
        Effect.PROCESSES: _NODE_IMPORT.format("child_process|cluster|execa"),
        Effect.ENVIRONMENT: r"\bprocess\.env\b|\bDeno\.env\b",
        Effect.FILES: _NODE_IMPORT.format("fs|fs/promises"),
        Effect.SIGNALS: r"""\bprocess\.(?:on|once)\(["']SIG""",
    },
    Language.C: {
        Effect.NETWORK: _C_CALL.format("socket|getaddrinfo|gethostbyname|WSAStartup|curl_easy_init")
        + r"|<sys/socket\.h>",
        Effect.PROCESSES: _C_CALL.format(
            r"system|_?popen|v?fork|exec[lv]p?e?|posix_spawnp?|CreateProcess[AW]?"
        ),
        Effect.ENVIRONMENT: _C_CALL.format(r"(?:secure_)?getenv|setenv|putenv|GetEnvironmentVariable[AW]?"),
        Effect.FILES: _C_CALL.format("fopen|open|openat|creat|unlink|CreateFile[AW]?")
        + r"|\bstd::[io]?fstream\b",
        Effect.SIGNALS: _C_CALL.format("signal|sigaction"),
    },
    Language.GO: {
        Effect.NETWORK: r"\bnet\.(?:Dial|Listen)\w*\(|\bhttp\.(?:Get|Post|NewRequest|ListenAndServe)\w*\(",
        Effect.PROCESSES: r'"os/exec"|\bexec\.Command\w*\(|\bos\.StartProcess\(',
        Effect.ENVIRONMENT: r"\bos\.(?:Getenv|LookupEnv|Setenv|Environ)\(",
        Effect.FILES: r"\b(?:os|ioutil)\.(?:Open|OpenFile|Create|ReadFile|WriteFile|Remove|RemoveAll)\(",
        Effect.SIGNALS: r"\bsignal\.Notify\w*\(",
    },
    Language.RUST: {
        Effect.NETWORK: r"\b(?:TcpStream|TcpListener|UdpSocket|UnixStream)\b|\breqwest::",
        Effect.PROCESSES: r"\bprocess::Command\b",
        Effect.ENVIRONMENT: r"\benv::(?:vars?(?:_os)?|set_var)\(",
        Effect.FILES: r"\b(?:std|tokio)::fs\b|\bFile::(?:open|create)\(",
        Effect.SIGNALS: r"\bsignal_hook::|\bsigaction\(|\btokio::signal\b",
    },
    Language.JAVA: {
        Effect.NETWORK: r"\bnew (?:Server|Datagram)?Socket\(|\bSocketChannel\.open\("
        r"|\bHttpClient\.new|\.openConnection\(",
        Effect.PROCESSES: r"\bProcessBuilder\(|\bgetRuntime\(\)\.exec\(",
        Effect.ENVIRONMENT: r"\bSystem\.getenv\(",
        Effect.FILES: r"\bnew (?:File(?:InputStream|OutputStream|Reader|Writer)|RandomAccessFile)\("
        r"|\bFiles\.\w+\(",
        Effect.SIGNALS: r"\bSignal\.handle\(",
    },
}
_COMMENT = re.compile(r"\s*(?://|/\*|\* |#(?!\s*include))")
_NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:tests?|testing|__tests__|testdata|spec|fuzz\w*|bench\w*|examples?|samples?|demos?|docs?|scripts?|\.\w+)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|setup\.py|build\.rs)$|[._-](?:test|spec)\.\w+$|Tests?\.\w+$"
)


def language_of(path: str) -> Language | None:
    return _LANGUAGES.get(posixpath.splitext(path)[1].lower())


def is_shipped(path: str) -> bool:
    """False for tests, examples and build scripts, which a model's statements are not about."""
    return not _NOT_SHIPPED.search(path)


def effects_of(line: str, language: Language) -> list[Effect]:
    if _COMMENT.match(line):
        return []
    return [effect for effect, sign in signs_of(language).items() if sign.search(line)]


@cache
def signs_of(language: Language) -> dict[Effect, re.Pattern[str]]:
    return {effect: re.compile(sign, re.MULTILINE) for effect, sign in _SIGNS[language].items()}
