"""A person plays the model."""

import io
from collections.abc import Callable, Sequence
from typing import Any

from .encoder import text_encoder
from .images import image_tokens
from .mind import Reply


class ManualModel:
    """Shows each prompt and waits for a typed reply, in a notebook or a terminal.

    `answer` replaces the keyboard with any function from a prompt to a reply.
    """

    name = "manual"

    def __init__(self, answer: Callable[[str], str] | None = None, vision: bool = False) -> None:
        self.answer = answer
        self.vision = vision

    def settings(self) -> dict[str, Any]:
        return {"name": self.name, "vision": self.vision}

    def complete(self, prompt: str, images: Sequence[bytes] = (), repeat: int = 0) -> Reply:
        text = self.answer(prompt) if self.answer else _ask_person(prompt, images)
        count, seen = text_encoder().count_tokens, sum(map(image_tokens, images))
        return Reply(text, count(prompt) + seen, count(text), seen)


def _ask_person(prompt: str, images: Sequence[bytes]) -> str:
    from IPython import get_ipython
    from IPython.display import display
    from PIL import Image

    for image in images:
        (display if get_ipython() else Image.Image.show)(Image.open(io.BytesIO(image)))
    print(f"\n{prompt}\n\nType the reply, then an empty line.", flush=True)
    return "\n".join(iter(lambda: input("> "), ""))
