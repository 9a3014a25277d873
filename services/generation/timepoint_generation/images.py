"""Images are kept in the database and read in ranges, as one is too large for a bus message."""

import base64
import re
import secrets
from dataclasses import dataclass, field

from sqlalchemy import LargeBinary, delete, func, select

from timepoint_api.caller import Caller
from timepoint_api.drafts import DELETED_DRAFTS, DraftKeys
from timepoint_api.errors import NotFound
from timepoint_api.generation import ImagePart, ImageRange
from timepoint_generation.tables import images
from timepoint_runtime.database import Database
from timepoint_runtime.services import Services

MAX_BYTES = 25 * 1024 * 1024
_RANGE_BYTES = 512 * 1024
_CHECKED_AT_ONCE = 1000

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
    """An image goes with its draft. graph-proxy may not call us, so we ask it which drafts were deleted."""

    database: Database
    services: Services

    async def read(self, _: Caller, wanted: ImageRange) -> ImagePart:
        query = select(
            images.c.job_id,
            images.c.media_type,
            func.length(images.c.data).label("size"),
            func.substr(images.c.data, wanted.start + 1, _RANGE_BYTES, type_=LargeBinary).label("data"),
        ).where(images.c.token == wanted.token)
        async with self.database.read() as connection:
            part = (await connection.execute(query)).mappings().first()
        if part is None or (wanted.start == 0 and await self._erase_deleted([part["job_id"]])):
            raise NotFound("There is no such image.", "Use the image_url of a moment.")
        return ImagePart(**part)

    async def prune(self) -> None:
        async with self.database.read() as connection:
            job_ids = list(await connection.scalars(select(images.c.job_id)))
        for start in range(0, len(job_ids), _CHECKED_AT_ONCE):
            await self._erase_deleted(job_ids[start : start + _CHECKED_AT_ONCE])

    async def _erase_deleted(self, job_ids: list[str]) -> bool:
        if deleted := (await self.services.call(DELETED_DRAFTS, DraftKeys(keys=job_ids))).keys:
            async with self.database.write() as connection:
                await connection.execute(delete(images).where(images.c.job_id.in_(deleted)))
        return bool(deleted)
