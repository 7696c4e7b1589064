"""Runs a class of scenarios on each driver."""

from openai import OpenAIError

from tests.support.drivers import DRIVERS


def limits(driver):
    """What a driver's adapter cannot do, as the suite's attributes."""
    wraps_only_tools = ("langchain-toolnode", "llamaindex-tools", "llamaindex-spec", "openai-runner")
    refuses_missing_ending = driver in ("openai-chat-stream", "openai-chat-async-stream")
    return {
        "sees_model_steps": not driver.startswith(wraps_only_tools),
        "governs_model_calls": not driver.startswith("openai-hook"),
        "runs_parallel_calls": not driver.startswith(("llamaindex-react", "openai-runner")),
        "survives_cut_replies": not driver.startswith(("openai-runner", "openai-agents-responses")),
        "missing_ending_error": (OpenAIError, "the stream ended before") if refuses_missing_ending else None,
    }


def make_agent(self, endpoint, governor, tools, select):
    return DRIVERS[self.conformance_driver](endpoint, governor, tools, select=select).ask


def on_every_driver(scenarios):
    """Returns a test class for each driver by name, such as `Test_openai_hook`, for a module's globals."""
    classes = [
        type(
            f"Test_{driver.replace('-', '_')}",
            (scenarios,),
            {"conformance_driver": driver, "make_agent": make_agent, **limits(driver)},
        )
        for driver in DRIVERS
    ]
    return {each.__name__: each for each in classes}
