"""Reports that came by mail: one message or an mbox, as the text that its reader would see."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from html.parser import HTMLParser
from typing import NamedTuple, cast

from tmbot.base.errors import InputError
from tmbot.base.place import Place
from tmbot.base.text import decode_source, squeeze

_SEPARATOR = re.compile(rb"^From \S.*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_HEADER_BLOCK = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
# With a space after its name, the `email` package would leave a part encoded.
_PADDED_ENCODING = re.compile(rb"(?im)^(Content-Transfer-Encoding: *[\w-]++)[ \t]+")
_MESSAGE_ID = re.compile(r"<[^<>\s]+>")
_PASSED_ON = re.compile(r"^(?:(?:re|fwd?|aw|wg) ?: *)+", re.IGNORECASE)
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_PROSE = ("text/plain", "text/markdown", "text/html")

_ADDRESS = re.compile(r"(?<![\w.+%-])[\w.+%-]++@[\w-]++(?:\.[\w-]++)*\.[^\W\d_]{2,}+")
_NAMED_HEADER = (
    r"(?:From|To|Cc|Bcc|Date|Sent|Subject|Sender|Reply-To|Message-ID|In-Reply-To|References|Received"
    r"|Return-Path|Delivered-To|DKIM-Signature|MIME-Version|Content-[\w-]+|List-[\w-]+|X-[\w-]+)"
)
_QUOTED_HEADERS = re.compile(rf"(?im)(?:^[> ]*+{_NAMED_HEADER}:.*\n?(?:^[ \t]+\S.*\n?)*+)++")
_OF_A_PERSON = re.compile(r"(?im)^[> ]*(?:From|To|Cc|Received):")
_ATTRIBUTION = re.compile(r"(?m)^[> ]*On .{0,200}(?:\n.{0,200})?wrote:$")
_SIGN_OFF = re.compile(r"(?m)^-- \n(?:.*\n?){0,10}\Z")


class Mail(NamedTuple):
    place: Place
    subject: str = ""
    text: str = ""
    sent: str = ""  # ISO 8601, in UTC
    id: str = ""
    answers: str = ""  # the earliest message that it refers to
    attachments: tuple[str, ...] = ()  # those that were not read
    fault: InputError | None = None


def is_mbox(content: bytes) -> bool:
    return bool(_SEPARATOR.match(content.lstrip()))


def is_mail(content: bytes) -> bool:
    headers = _HEADER_BLOCK.match(content.lstrip())
    names = set(re.findall(rb"(?m)^[\w-]+", headers[0].lower())) if headers else set()
    return b"from" in names and not names.isdisjoint((b"subject", b"received", b"message-id"))


def read_mails(content: bytes, path: str) -> Iterator[Mail]:
    """The `mailbox` module would need a file on disk, and does not undo mboxrd's quoting."""
    if not is_mbox(content):
        yield _mail(content.lstrip(), Place(path))
        return
    line = 1
    for position, message in enumerate(_SEPARATOR.split(content)):
        if position:
            yield _mail(_ESCAPED_FROM.sub(rb"\1", message), Place(path, line))
        line += message.count(b"\n") + bool(position)


def first_of_each_thread(mails: Sequence[Mail]) -> list[Mail]:
    earlier = {mail.id: mail.answers for mail in mails if mail.id and mail.answers}
    threads: dict[str | Place, list[Mail]] = {}
    for mail in mails:
        start, seen = mail.answers or mail.id, set()
        while start in earlier and start not in seen:
            seen.add(start)
            start = earlier[start]
        threads.setdefault(start or mail.place, []).append(mail)
    return [min(thread, key=lambda mail: (bool(mail.answers), mail.sent)) for thread in threads.values()]


def without_addresses(text: str) -> str:
    """Less mail addresses, the headers of a quoted mail, and a signature."""
    text = _QUOTED_HEADERS.sub(lambda block: "" if _OF_A_PERSON.search(block[0]) else block[0], text)
    return _ADDRESS.sub("[address]", _SIGN_OFF.sub("", _ATTRIBUTION.sub("", text))).strip()


def html_as_text(html: str) -> str:
    page = _Page()
    page.feed(html.replace("<![", "<!"))  # as a browser reads it; the parser fails on most
    page.close()
    return re.sub(r"\n\s*\n", "\n\n", "".join(page.pieces)).strip()


def _mail(content: bytes, place: Place) -> Mail:
    try:
        message = message_from_bytes(_PADDED_ENCODING.sub(rb"\1", content), policy=policy.default)
        raw = {name.lower(): str(value) for name, value in message.raw_items()}
        if raw.keys().isdisjoint(("from", "subject", "date", "content-type")):
            problem = "expected a mail, and found none of its headers"
            return Mail(place, fault=InputError(problem, place=place, remedy="Save it as .txt."))
        parts = list(_parts(message))
        text = "\n\n".join(_text_of(part) for part in filter(_is_prose, parts))
        others = (part for part in parts if not (_is_prose(part) or part.get_content_type() in _SIGNATURES))
        referred = _MESSAGE_ID.findall(f"{raw.get('references', '')} {raw.get('in-reply-to', '')}")
        mail = Mail(
            place,
            _PASSED_ON.sub("", squeeze(str(message.get("subject", "")))),
            text.strip(),
            _sent(raw.get("date", "")),
            next(iter(_MESSAGE_ID.findall(raw.get("message-id", ""))), ""),
            next(iter(referred), ""),
            tuple(part.get_filename() or part.get_content_type() for part in others),
        )
    except (MessageError, ValueError, LookupError, AssertionError, RecursionError) as error:
        problem = f"this mail is damaged ({type(error).__name__})"
        return Mail(place, fault=InputError(problem, place=place, remedy="Save its text as .txt."))
    if "-----BEGIN PGP MESSAGE-----" in text or message.get_content_type() in _ENCRYPTED:
        remedy = "Decrypt it, and save it again."
        return mail._replace(fault=InputError("this mail is encrypted", place=place, remedy=remedy))
    return mail


def _parts(message: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives, the longest that is prose: the plain one may only say to look at the other."""
    if not message.is_multipart():
        yield message
        return
    choices = [list(_parts(part)) for part in cast("list[EmailMessage]", message.get_payload())]
    if message.get_content_subtype() == "alternative":
        choices = sorted(choices, key=_worth, reverse=True)[:1]
    for parts in choices:
        yield from parts


def _is_prose(part: EmailMessage) -> bool:
    """Few mail programs know Markdown's type. A multipart that could not be split is all text."""
    is_named_so = (part.get_filename() or "").lower().endswith((".md", ".txt"))
    return is_named_so or part.get_content_type() in _PROSE or part.get_content_maintype() == "multipart"


def _worth(parts: Sequence[EmailMessage]) -> int:
    """Plain text is as its author wrote it, so HTML must say twice as much to be preferred."""
    prose = filter(_is_prose, parts)
    return sum(len(_text_of(part)) * (1 if part.get_content_subtype() == "html" else 2) for part in prose)


def _text_of(part: EmailMessage) -> str:
    content = cast("bytes", part.get_payload(decode=True) or b"")
    charset = part.get_content_charset("us-ascii")
    try:  # programs that know no better state one of these two, whatever they send
        text = content.decode(charset, "strict" if charset in ("us-ascii", "utf-8") else "replace")
    except (LookupError, ValueError):
        text = decode_source(content)
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        text = re.sub(
            r"(?<!^--) \n", "" if part.get_param("delsp") == "yes" else " ", text, flags=re.MULTILINE
        )
    return html_as_text(text) if part.get_content_subtype() == "html" else text


def _sent(header: str) -> str:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(header)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()
    return ""


class _Page(HTMLParser):
    _UNSEEN = ("script", "style", "title")
    _BLOCKS = ("p", "div", "tr", "li", "blockquote", "table", "h1", "h2", "h3", "h4", "h5", "h6")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._within = ""  # an element whose text is hidden, or kept as it is

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pieces.append("\n" if tag == "br" else self._edge(tag))
        if tag in (*self._UNSEEN, "pre"):
            self._within = tag

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(self._edge(tag))
        if tag == self._within:
            self._within = ""

    def handle_data(self, data: str) -> None:
        if self._within not in self._UNSEEN:
            self.pieces.append(data if self._within else re.sub(r"\s+", " ", data))

    def _edge(self, tag: str) -> str:
        marks = {"pre": "\n```\n", "code": "" if self._within else "`", "td": " ", "th": " "}
        return "\n\n" if tag in self._BLOCKS else marks.get(tag, "")
