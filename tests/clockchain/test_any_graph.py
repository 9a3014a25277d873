"""Both kinds of Clockchain keep every graph's promises."""

import pytest

from tests.clockchain.world import seed
from tests.graph.any_graph import *  # noqa: F403
from tests.graph.sample import LINKS, MOMENTS


@pytest.fixture
def history(either):
    seed(either.clockchain, MOMENTS, LINKS)
    return either
