"""A table or an array is written in full wherever a result becomes text."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

from governor_adapters.openai import run_tools
from governor_core import Governor, Read
from governor_core.adapter import Rendered
from tests.support.drivers import openai_client
from tests.support.scripted_server import call

NUMBERS = list(range(2000))
WORDS = [f"{number} {'long ' * 20}" for number in NUMBERS]
ROWS = [list(row) for row in zip(NUMBERS, WORDS, strict=True)]
TABLE = {"columns": ["n", "w"], "index": NUMBERS, "data": ROWS}


@dataclasses.dataclass
class Report:
    rows: object


def frame():
    return pd.DataFrame({"n": NUMBERS, "w": WORDS})


CASES = {
    "frame": (frame, TABLE),
    "nested": (lambda: {"a": [Report(frame())], "n": np.int64(3)}, {"a": [{"rows": TABLE}], "n": 3}),
    "array": (lambda: np.arange(2000).reshape(1000, 2), [[n, n + 1] for n in NUMBERS[::2]]),
    "series": (lambda: pd.Series(WORDS, name="w"), {"name": "w", "index": NUMBERS, "data": WORDS}),
    "index": (lambda: pd.Index(WORDS), WORDS),
    "categories": (lambda: pd.Categorical(WORDS), WORDS),
    "dates": (
        lambda: np.array(["2026-01-02"] * 2000, "datetime64[ns]"),
        ["2026-01-02T00:00:00.000000000"] * 2000,
    ),
    "gaps": (
        lambda: pd.DataFrame(
            {"id": [2**60 + 1], "x": [np.nan], "at": [pd.NaT]}, pd.MultiIndex.from_tuples([("a", 1)])
        ),
        {"columns": ["id", "x", "at"], "index": [["a", 1]], "data": [[2**60 + 1, None, None]]},
    ),
    "beside NaT": (lambda: [pd.NaT, np.arange(2000)], ["NaT", NUMBERS]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_model_gets_all_the_data(server, case):
    result, expected = CASES[case]
    question = server.on("q", call("rows"), call("rows"), "Done.")
    tools = [({"name": "rows"}, result)]
    run_tools(
        openai_client(server.endpoint), Governor({"rows": Read()}), model="m", messages=question, tools=tools
    )
    assert list(map(json.loads, server.views[-1].results)) == [expected] * 2


def test_the_kit_writes_a_result_in_full():
    assert json.loads(Rendered.text_of(frame())) == TABLE
    assert Rendered.text_of([np.longdouble(1.5), np.float32(2), pd.DataFrame]) == json.dumps(
        ["1.5", 2.0, str(pd.DataFrame)]
    )
