import json
import logging

import pytest

from tests.runtime.test_calls import ECHO, Question, serving
from timepoint_api.errors import InternalError
from timepoint_runtime import tracing
from timepoint_runtime.logs import Lines

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


def lines(caplog, *, discreet=True):
    caplog.handler.setFormatter(Lines("time", as_json=True, discreet=discreet))
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


async def fail(caller, question):
    try:
        return {}[question.text]
    except KeyError as error:
        raise ValueError(f"No {question.text}") from error


@pytest.mark.parametrize(("discreet", "sampled"), [(True, "01"), (False, "01"), (True, "00")])
async def test_a_bug_is_logged_under_the_callers_trace_and_quotes_the_user_only_when_debugging(
    embedded, caplog, discreet, sampled
):
    logged = lines(caplog, discreet=discreet)
    async with serving(embedded, fail) as services:
        traced = tracing.serving("test", {"traceparent": f"00-{TRACE_ID}-b7ad6b7169203331-{sampled}"})
        with traced, pytest.raises(InternalError) as bug:
            await services.call(ECHO, Question(text="my diary"))

    [line] = logged()
    assert line["trace_id"] == bug.value.details["trace_id"] == TRACE_ID
    assert (line["level"], line["service"], line["message"]) == ("error", "time", "echo failed")
    assert all(part in line["exception"] for part in ("KeyError", "ValueError", "in fail"))
    assert ("my diary" in caplog.text) is not discreet


def test_the_values_in_a_librarys_message_are_left_out(caplog):
    logged = lines(caplog)
    logging.getLogger("library").warning("Could not read %s", "my diary", extra={"body": "my diary"})
    assert logged()[0]["message"] == "Could not read %s"
    assert "my diary" not in caplog.text
