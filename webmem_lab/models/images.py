"""What an image costs a model, and how it is sent."""

import base64
import io
import math

from PIL import Image

PATCH_PIXELS = 32
MOST_PATCHES = 1536


def image_tokens(image: bytes) -> int:
    """An estimate, since servers do not report it apart: one token for each 32-pixel patch, up to a cap."""
    width, height = Image.open(io.BytesIO(image)).size
    return min(math.ceil(width / PATCH_PIXELS) * math.ceil(height / PATCH_PIXELS), MOST_PATCHES)


def data_url(image: bytes) -> str:
    kind = Image.MIME[Image.open(io.BytesIO(image)).format or ""]
    return f"data:{kind};base64,{base64.b64encode(image).decode()}"
