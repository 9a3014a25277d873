"""Images are kept in the database and read in ranges, as one is too large for a bus message."""

import base64
import re
import secrets
from dataclasses import dataclass, field

from sqlalchemy import LargeBinary, func, select

from timepoint_api.caller import Caller
from timepoint_api.errors import NotFound
from timepoint_api.generation import ImagePart, ImageRange
from timepoint_generation.tables import images
from timepoint_runtime.database import Database

MAX_BYTES = 25 * 1024 * 1024
_RANGE_BYTES = 512 * 1024

# The bytes decide the type, so nothing that can hold a script is served from our origin.
_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"(?s)RIFF....WEBP",
}


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes = field(repr=False)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)


def decoded_image(encoded: str | None) -> Image | None:
    """From base64 or a data: URI. A moment is worth delivering without its image, so a bad one is only dropped."""
    try:
        data = base64.b64decode((encoded or "").rpartition(",")[2])
    except ValueError:
        return None
    media_type = next((name for name, signature in _SIGNATURES.items() if re.match(signature, data)), None)
    return Image(media_type, data) if media_type and len(data) <= MAX_BYTES else None


@dataclass(frozen=True)
class Images:
    database: Database

    async def read(self, _: Caller, wanted: ImageRange) -> ImagePart:
        query = select(
            images.c.media_type,
            func.length(images.c.data).label("size"),
            func.substr(images.c.data, wanted.start + 1, _RANGE_BYTES, type_=LargeBinary).label("data"),
        ).where(images.c.token == wanted.token)
        async with self.database.read() as connection:
            part = (await connection.execute(query)).mappings().first()
        if part is None:
            raise NotFound("There is no such image.", "Use the image_url of a moment.")
        return ImagePart(**part)
