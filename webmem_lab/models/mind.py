"""What every role thinks with: a language model if the agent has one, an encoder always, and one ledger of costs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypeVar

import jinja2

from ..errors import ModelError, ModelSetupError
from ..records import Usage
from .encoder import DEFAULT_ENCODER, TextEncoder, text_encoder

T = TypeVar("T")

AGAIN = "\n\nYour last reply could not be used: {}. Reply in the form asked for."


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    image_tokens: int = 0
    cached: bool = False
    fault: str = ""  # what was wrong with it through no choice of the model's


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def vision(self) -> bool: ...

    def settings(self) -> dict[str, Any]:
        """What shapes its replies, with no key."""

    def complete(self, prompt: str, images: Sequence[bytes] = (), repeat: int = 0) -> Reply:
        """`repeat` tells apart calls that must not share a cached reply: other seeds, further attempts."""


class Mind:
    """Roles call `ask` if `model` is set. Otherwise they use `encoder`, and tell `read` what they were given."""

    def __init__(self, model: Model | None = None, encoder: str = DEFAULT_ENCODER) -> None:
        self.model = model
        self.encoder_name = encoder
        self.repeat = 0
        self._ledger: defaultdict[tuple[str, Any], Counter[str]] = defaultdict(Counter)

    @property
    def encoder(self) -> TextEncoder:
        return text_encoder(self.encoder_name)

    def ask(self, role: str, prompt: str, images: Sequence[bytes] = (), model: Model | None = None) -> str:
        """The model's reply without its private reasoning. A role may bring a `model` of its own."""
        reply = self._call(role, prompt, images, model or self.model)
        if reply.fault:
            reply = self._call(role, prompt + AGAIN.format(reply.fault), images, model or self.model)
        return without_reasoning(_whole(role, reply).text)

    def insist(
        self, role: str, prompt: str, parse: Callable[[str], T], images: Sequence[bytes] = ()
    ) -> tuple[T | None, str]:
        """The parsed reply and its text. If `parse` raises ValueError, the model is told why and asked once more."""
        note = ""
        for _ in range(2):
            reply = self._call(role, prompt + note, images, self.model)
            try:
                return parse(reply.text), reply.text
            except ValueError as error:
                note = AGAIN.format(reply.fault or error)
        return None, _whole(role, reply).text

    def _call(self, role: str, prompt: str, images: Sequence[bytes], model: Model | None) -> Reply:
        if model is None:
            raise ModelSetupError(f"The {role} needs a language model, and none was given.")
        if images and not model.vision:
            raise ModelSetupError(f"The {role} sends images, but {model.name} is not declared with vision=True.")
        reply = model.complete(prompt, images, self.repeat)
        tokens = {name: getattr(reply, name) for name in ("input_tokens", "output_tokens", "image_tokens")}
        self.charge(role, "model", calls=1, cached_calls=int(reply.cached), **tokens)
        return reply

    def read(self, role: str, text: str) -> None:
        """Count the text that a role's local counterpart was given."""
        self.charge(role, "local", calls=1, input_tokens=self.encoder.count_tokens(text))

    def charge(self, role: str, by: Literal["model", "local", "browser"], **amounts: int) -> None:
        self._ledger[role, by].update(amounts)

    def tokens(self, role: str | None = None) -> int:
        """Spent since the last `settle`, by one role or by all."""
        costs = [cost for (spender, _), cost in self._ledger.items() if role in (None, spender)]
        return sum(cost["input_tokens"] + cost["output_tokens"] for cost in costs)

    def settle(self) -> tuple[Usage, ...]:
        """Hand over the ledger and start a new one."""
        usage = tuple(Usage(role, by, **cost) for (role, by), cost in sorted(self._ledger.items()))
        self._ledger.clear()
        return usage

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # a copy of a memory is not a copy of the model that it talks to


def _whole(role: str, second: Reply) -> Reply:
    """A broken reply must not pass for a role that had nothing to say."""
    if second.fault:
        raise ModelError(f"The {role} was asked twice, and the reply {second.fault}.")
    return second


def without_reasoning(text: str) -> str:
    """Some servers leak reasoning into the answer, at times with only the closing tag."""
    after = re.split(r"</think(?:ing)?>", text)[-1]
    return re.split(r"<think(?:ing)?>", after)[0].strip()


def reply_field(reply: str, name: str) -> str:
    """The value of the last `name: value` line, through any markdown around it. Empty if there is none."""
    values = re.findall(rf"(?im)^[ \t>*#`-]*{re.escape(name)}[*` ]*:[*` \t]*(.*?)[*` \t\r]*$", reply)
    return values[-1] if values else ""


def render(module_file: str, name: str, /, **values: Any) -> str:
    """Fill `prompts/<name>.md` beside the calling module. An undefined name is an error."""
    return _prompts(Path(module_file).parent / "prompts").get_template(f"{name}.md").render(values).strip()


@cache
def _prompts(folder: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(folder)
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
