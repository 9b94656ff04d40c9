"""browser-use's histories: one JSON file for each episode, with its screenshots and a checker's result beside it."""

import base64
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from msgspec import Struct
from PIL import Image

from ...records import Action, Episode, Status
from .episodes import Turn, with_turns
from .files import read_as, read_image
from .pages import TEXT, Node, Page

FORMAT = "browser-use histories: one JSON file, or folders with history.json, screenshots/ and result.json"

_TAG = re.compile(r"(?:\|[^|]*\|)*\*?(?:\[(\d+)\]\*?)?<([\w-]+)(.*)")
_ROLES = {"a": "link", "button": "button", "select": "combobox", "textarea": "textbox", "option": "option"}
_INPUTS = {"checkbox": "checkbox", "radio": "radio", "range": "slider", "number": "spinbutton", "search": "searchbox"}
_INPUTS |= dict.fromkeys(("submit", "button", "reset"), "button")
_ACTIONS = {  # their name: ours, and the parameter that becomes its argument
    **dict.fromkeys(("click", "click_element", "click_element_by_index"), ("click", "")),
    **dict.fromkeys(("input", "input_text"), ("fill", "text")),
    **dict.fromkeys(("select_dropdown", "select_dropdown_option"), ("select_option", "text")),
    **dict.fromkeys(("navigate", "go_to_url"), ("goto", "url")),
    "send_keys": ("keyboard_press", "keys"),
    "go_back": ("go_back", ""),
    "done": ("send_msg_to_user", "text"),
}


class _Output(Struct):
    action: list[dict[str, dict[str, Any] | None]] = []
    thinking: str | None = None
    memory: str | None = None
    next_goal: str | None = None


class _Outcome(Struct):
    is_done: bool | None = False
    error: str | None = None
    metadata: dict[str, Any] | None = None


class _Touched(Struct):
    bounds: dict[str, float] | None = None


class _State(Struct):
    url: str = ""
    title: str = ""
    screenshot_path: str | None = None
    screenshot: str | None = None  # older versions keep it in the history
    interacted_element: list[_Touched | None] = []


class _Item(Struct):
    state: _State
    model_output: _Output | None = None
    result: list[_Outcome] = []
    state_message: str | None = None


class _History(Struct):
    history: list[_Item]


class _Result(Struct):
    passed: bool | None
    instruction: str = ""
    elapsed: float = 0
    errors: list[str | None] = []


class _Study(Struct):
    model: str = ""


def holds_episode(names: list[str]) -> bool:
    return "history.json" in names or "result.json" in names


def read_episode(path: Path) -> Episode:
    """A history holds no verdict: without result.json, `success` is None."""
    file = path if path.is_file() else path / "history.json"
    folder, name = file.parent, file.parent.name if file.name == "history.json" else file.stem
    checked = file.name == "history.json" and (folder / "result.json").exists()
    result = read_as(_Result, folder / "result.json") if checked else _Result(None)
    study = read_as(_Study, results) if (results := folder.parent / "results.json").exists() else _Study()
    items = read_as(_History, file).history if file.exists() else []
    done = any(outcome.is_done for item in items for outcome in item.result)
    error = "" if done or not result.errors else result.errors[-1] or ""
    unfinished: Status = "time_limit" if error.startswith("Timeout") else "step_limit" if items else "error"
    episode = Episode(result.instruction, status="done" if done else unfinished, success=result.passed, error=error)
    episode = replace(episode, id=name, agent="browser-use", suite=folder.parent.name, template=name, task=name)
    episode = replace(episode, seconds=result.elapsed, notes={"format": "browser-use", "model": study.model})
    # The framework opens the first page itself, and records that as a step with no page.
    return with_turns(episode, (_turn(item, folder) for item in items if item.state.title != "Initial Actions"))


def _turn(item: _Item, folder: Path) -> Turn:
    message, state, output = item.state_message or "", item.state, item.model_output or _Output()
    tree = _between(message, "<browser_state>", "</browser_state>").split("Interactive elements:\n", 1)[-1]
    screenshot = base64.b64decode(state.screenshot) if state.screenshot else None
    screenshot = screenshot or read_image(folder / "screenshots" / PureWindowsPath(state.screenshot_path or "").name)
    # Actions beyond the last result were planned and never taken.
    calls = [_action(call, screenshot) for call, _ in zip(output.action, item.result, strict=False)]
    points = [_point(outcome.metadata or {}) for outcome in item.result]
    nodes = list(_nodes(tree))
    for call, point, touched in zip(calls, points, state.interacted_element, strict=False):
        if touched and touched.bounds:
            x, y, width, height = (round(touched.bounds[key]) for key in ("x", "y", "width", "height"))
            if point is None or (x <= point[0] <= x + width and y <= point[1] <= y + height):  # else it had moved
                for node in (node for _, node in nodes if call.ref and node.ref == call.ref):
                    node.box = x, y, width, height
    page = Page(nodes)
    actions = [replace(call, target=page.target(call.ref)) if call.ref else call for call in calls]
    return Turn(
        page.observation(state.url, state.title, tree, screenshot),
        list(zip(actions, points, strict=False)),
        goal=_between(message, "<user_request>", "</user_request>"),
        thought=output.thinking or output.memory or "",
        subtask=output.next_goal or "",
        prompt=message,
        passwords=tuple(element.value for element in page.elements if "password" in element.states),
        error=(item.result[-1].error or "") if item.result else "",
    )


def _between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()


def _nodes(tree: str) -> Iterator[tuple[int, Node]]:
    for line in tree.splitlines():
        text = line.lstrip("\t")
        if not (tag := _TAG.match(text)):
            if text not in ("[Start of page]", "[End of page]"):
                yield len(line) - len(text), Node(TEXT, text.strip())
            continue
        ref, name, rest = tag.groups("")
        _, *pairs = re.split(r" ([\w-]+)=", rest.rsplit(" />", 1)[0])
        said = dict(zip(pairs[::2], pairs[1::2], strict=True))
        role = _INPUTS.get(said.get("type", ""), "textbox") if name == "input" else _ROLES.get(name, "generic")
        flags = ("checked", "selected", "expanded", "disabled", "required")
        states = [flag for flag in flags if "true" in (said.get(flag), said.get(f"aria-{flag}"))]
        states += ["collapsed"] if "false" in (said.get("expanded"), said.get("aria-expanded")) else []
        states += [said["type"]] if said.get("type") in ("password", "submit") else []
        caption = said.get("aria-label") or said.get("title") or said.get("placeholder") or ""
        node = Node(said.get("role", role), caption, ref, said.get("value", ""), tuple(states), bool(ref))
        yield len(line) - len(text), node


def _action(call: dict[str, dict[str, Any] | None], screenshot: bytes | None) -> Action:
    """In our vocabulary where it has the action, otherwise under browser-use's own name."""
    name, given = next(((name, given) for name, given in call.items() if given is not None), ("noop", {}))
    given = {key: value for key, value in given.items() if isinstance(value, str | int | float)}
    ref = str(given.pop("index", ""))
    if name == "click" and "coordinate_x" in given and not ref:
        return Action("mouse_click", (given["coordinate_x"], given["coordinate_y"]))
    if name == "scroll" and screenshot:
        pixels = round(float(given.get("pages", 1)) * Image.open(io.BytesIO(screenshot)).height)
        return Action("scroll", (0, pixels if given.get("down", True) else -pixels))
    if name in _ACTIONS:
        name, argument = _ACTIONS[name]
        return Action(name, (given[argument],) if argument in given else (), ref)
    return Action(name, tuple(given.values()), ref)


def _point(metadata: dict[str, Any]) -> tuple[int, int] | None:
    kind = next((kind for kind in ("click", "input") if f"{kind}_x" in metadata), None)
    return (round(metadata[f"{kind}_x"]), round(metadata[f"{kind}_y"])) if kind else None
