"""Whether a move only read the site. What is not plainly a read is never replayed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from ...records import ENDING_ACTIONS, TYPING, Element, Move, Observation, mentions, squash
from ..pages import is_chrome, same_page

Effect = Literal["read", "unsure", "write"]

LINK_ROLES = frozenset({"link", "menuitem", "tab", "treeitem"})
# The web's common words, not any site's. Even a link that has one of the first lot may write.
_RISKY = re.compile(
    r"(?<![a-z])(log ?[-_]?(out|off)|sign ?[-_]?(out|off)|delete|remove|destroy|erase|discard|purge|reset|revoke|cancel"
    r"|(un)?subscribe|(up|down)?vote|(un)?follow|approve|reject|(de)?activate|disable|enable|add[-_ ]to|mark as"
    r"|reorder|abmelden|löschen|supprimer|déconnexion|eliminar|cerrar sesión)(?![a-z])"
    r"|action=|/toggle|ログアウト|削除|退出|删除"
)
_WRITING = re.compile(r"\b(save|send|create|update|confirm|post|publish|pay|buy|place)\b|保存|送信")
_SEARCHING = re.compile(r"\b(search|filters?|find|sort|show|refresh|go)\b|検索|搜索")


@dataclass(frozen=True)
class Hop:
    """A move, with the typing that led up to it."""

    move: Move
    after: Observation
    typed: tuple[Move, ...]
    effect: Effect


def hops(moves: Sequence[Move]) -> Iterator[Hop]:
    """The moves that worked and whose result was seen. Typing belongs to the move that sends it."""
    typed: list[Move] = []
    for move in moves:
        if move.failed or not move.after or move.action.name in ENDING_ACTIONS:
            continue
        left = not same_page(move.before.url, move.after.url)
        if fills_in(move) and not left:
            typed.append(move)
            continue
        element = move.before.element(move.action.ref) or Element("", "")
        sends = move.action.name in ("press", *TYPING) or (element.role == "button" and not _discloses(element))
        hop = Hop(move, move.after, tuple(typed) if sends else (), _effect(move, move.after, element, typed, sends))
        yield hop
        if left or hop.effect == "write" or (sends and _SEARCHING.search(squash(element.caption))):
            typed = []


def first_write(moves: Sequence[Move]) -> Move | None:
    return next((hop.move for hop in hops(moves) if hop.effect == "write"), None)


def fills_in(move: Move) -> bool:
    target = move.action.target
    return move.action.name in TYPING or bool(target and target.role in ("checkbox", "radio", "option"))


def safe_to_open(element: Element) -> bool:
    """Whether it is a link or a menu's opener, with nothing about it that suggests a write."""
    harmless = not (_risky(element) or {"submit", "disabled", "covered"} & {*element.states})
    return harmless and (element.role in LINK_ROLES or (element.role == "button" and "collapsed" in element.states))


def _effect(move: Move, after: Observation, element: Element, typed: Sequence[Move], sends: bool) -> Effect:
    caption = squash(element.caption)
    if move.action.name in ("hover", "scroll"):
        return "read"
    if _risky(element) or (sends and _WRITING.search(caption)):
        return "write" if sends else "unsure"  # a link named Delete mostly leads to the question
    if not sends:
        plain = move.action.name == "click" and (element.role in LINK_ROLES or _discloses(element))
        return "read" if plain and "submit" not in element.states and not _announces(move.before, after) else "unsure"
    # A form that shows its values in the address was sent by GET, which by the web's rules changes nothing.
    query = {squash(value) for _, value in parse_qsl(urlsplit(after.url).query)} if after.url != move.before.url else ()
    values = [squash(str(m.action.args[0])) for m in (*typed, move) if m.action.name in TYPING and m.action.args]
    searching = _SEARCHING.search(caption) or element.role == "searchbox"
    if query and (searching or (any(values) and all(value in query for value in values if value))):
        return "read"
    if searching and any(value and mentions(unquote(urlsplit(after.url).path), value) for value in values):
        return "read"  # a search with one hit goes straight to it
    if searching:
        return "read" if move.action.name == "click" and not typed and "submit" not in element.states else "unsure"
    return "write" if "submit" in element.states or (typed and after.url != move.before.url) else "unsure"


def _discloses(element: Element) -> bool:
    opens = "collapsed" in element.states or "expanded" in element.states
    return opens and (is_chrome(element) or "submit" not in element.states)


def _risky(element: Element) -> bool:
    """A long caption is a record's own text, and may hold any word."""
    caption, parts = squash(element.caption), urlsplit(element.url)
    return bool(_RISKY.search(unquote(f"{' '.join(caption.split()[:3])} {parts.path} {parts.query}").casefold()))


def _announces(before: Observation, after: Observation) -> bool:
    """Sites confirm a write with a message."""
    old, new = ({e.name for e in page.content if e.role == "alert" and e.name} for page in (before, after))
    return bool(new - old) and "exogenous" not in after.signals
