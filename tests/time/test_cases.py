"""Calls whose answers were worked out with GNU `date`, `zdump` and zoneinfo."""

import json
from pathlib import Path

import pytest


def lines_of(name):
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


CASES = lines_of("cases.jsonl")
QUESTIONS = lines_of("held_out_questions.jsonl")  # Model-written without sight of the grammar.


@pytest.mark.parametrize("case", CASES, ids=[case["why"] for case in CASES])
async def test_the_answer_agrees_with_the_system_tools(call, case):
    result = await call(case["tool"], **case["arguments"])

    assert [text for text in case["expect"]["contains"] if text not in json.dumps(result)] == []
    assert result["ambiguous"] == case["expect"].get("ambiguous", result["ambiguous"])


@pytest.mark.parametrize("case", QUESTIONS, ids=[case["query"] for case in QUESTIONS])
async def test_a_question_in_someone_elses_words_is_answered_unless_it_is_ambiguous(call, case):
    asked = {name: case[name] for name in ("query", "now", "userTimezone") if name in case}

    result = await call("answer_time_question", **asked)

    assert result["needsClarification"] == case.get("ambiguous", False)
    assert [text for text in case["contains"] if text not in json.dumps(result)] == []
