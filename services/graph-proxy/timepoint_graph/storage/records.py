"""The JSON in which moments and claims are stored. Its version is apart from the classes that read it.

A field may be added with a default. Any other change needs a new version, and a step here that reads the old one.
"""

from functools import lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from timepoint_graph.claims.claim import Claim, LinkClaim, MomentClaim
from timepoint_graph.moments import Moment, Source

T = TypeVar("T")

VERSION = 2  # Version 1 has no `v`, and is otherwise a moment of version 2 without the newer fields.
_START = f'{{"v":{VERSION},'

_MOMENT = TypeAdapter(Moment)
_MOMENT_CLAIM = TypeAdapter(MomentClaim)
_LINK_CLAIM = TypeAdapter(LinkClaim)
_SOURCES = TypeAdapter(tuple[Source, ...])


def moment_record(moment: Moment) -> str:
    return _record(_MOMENT, moment, {"link_count"} if moment.link_count else None)


def read_moment(record: str, link_count: int) -> Moment:
    return _MOMENT.validate_json(f'{record[:-1]},"link_count":{link_count}}}')


def claim_record(claim: Claim) -> str:
    if isinstance(claim, LinkClaim):
        return _record(_LINK_CLAIM, claim)
    return _record(_MOMENT_CLAIM, claim, {"moment": {"link_count"}} if claim.moment.link_count else None)


def read_moment_claim(record: str | bytes) -> MomentClaim:
    return _MOMENT_CLAIM.validate_json(record)


def read_link_claim(record: str | bytes) -> LinkClaim:
    return _LINK_CLAIM.validate_json(record)


@lru_cache(256)
def sources_record(sources: tuple[Source, ...]) -> str:
    return _SOURCES.dump_json(sources, exclude_defaults=True).decode()


@lru_cache(256)
def read_sources(record: str | None) -> tuple[Source, ...]:
    return _SOURCES.validate_json(record or "[]")


def _record(kind: TypeAdapter[T], value: T, exclude: Any = None) -> str:
    """Having anything to `exclude` slows it by a third."""
    return _START + kind.serializer.to_json(value, exclude_defaults=True, exclude=exclude).decode()[1:]
