"""Arguments that pydantic turns into equal values are one write. The shipped suite imports no pydantic."""

from datetime import date

from pydantic import BaseModel, Field

from governor_core import Write
from governor_core.adapter.testing.base import Scenarios
from tests.conformance.every_driver import on_every_driver
from tests.support.scripted_server import call


class Options(BaseModel):
    cabin: str = "economy"
    extras: list[str] = Field(default_factory=list)


class PydanticArguments(Scenarios):
    def test_arguments_that_give_the_tool_equal_values_are_one_write(self, env):
        gov, booked = env.governor({"book": Write(once_within=600)}), []

        def book(day: date, insured: bool, options: Options) -> str:
            """Books a flight."""
            booked.append(day)
            return "booked"

        first = {"day": "2027-01-05", "insured": True, "options": {}}
        others = [{"day": "2027-01-05T00:00:00"}, {"insured": 1}, {"options": {"cabin": "economy"}}]
        steps = [call("book", **first | change) for change in [{}, *others, {"options": {"cabin": "first"}}]]
        told = env.agent(gov, [book]).results(env.server.on("q", *steps))
        assert ["already done" in each for each in told] == [False, True, True, True, False] and len(
            booked
        ) == 2


globals().update(on_every_driver(PydanticArguments))
