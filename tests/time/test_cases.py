"""Calls whose answers were worked out with GNU `date` and `zdump`."""

import json
from pathlib import Path

import pytest

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
async def test_the_answer_agrees_with_the_system_tools(call, case):
    result = await call(case["tool"], **case["arguments"])

    assert [text for text in case["expect"]["contains"] if text not in json.dumps(result)] == []
    assert result["ambiguous"] == case["expect"].get("ambiguous", result["ambiguous"])
