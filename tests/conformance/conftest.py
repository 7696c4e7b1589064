"""Decides which scenarios run on which driver and store."""

import gc

# One driver for each way into an adapter. Between them they are sync and async, streaming and not.
ONE_PER_ADAPTER = {
    "fastmcp",
    "langchain",
    "langchain-toolnode-async",
    "langgraph-stream",
    "llamaindex-stream",
    "llamaindex-react-workflow",
    "llamaindex-tools",
    "openai-agents-stream",
    "openai-chat-async-stream",
    "openai-responses",
    "openai-hook",
    "openai-runner-async",
    "pydantic-ai-stream",
}
SHOWN_RESULTS = {"langchain", "llamaindex-stream", "openai-responses", "pydantic-ai-stream"}
# A store is reached only by the core, so it matters only whether the caller is sync or async.
ON_SHARED_STORES = {"langchain", "langchain-async", "llamaindex", "openai-chat-async"}

# These take many model steps to reach a rule of the core. Every driver runs a shorter scenario that takes
# the same path through the adapter, which is named on the right.
LONG = (
    "test_an_ok_to_a_spend_limit_confirms_no_call",  # a limit ends the run
    "test_with_every_capability_on_each_request_extends_the_last",  # a loop is warned of
    "test_a_found_tool_runs_under_its_own_declaration",  # the same
    "test_a_job_of_fifteen_steps_finishes",  # a read after a cancel is fresh
    "test_polling_finishes",  # a loop is warned of
    "test_a_loop_ends_the_run_with_a_valid_transcript[cycle]",  # the same, stuck
    "test_a_loop_ends_the_run_with_a_valid_transcript[prose and a noisy argument]",  # the same, stuck
    "test_a_cancelled_booking_is_made_again_or_refused_and_never_called_done",  # a refund is paid once
    "test_an_agent_always_reads_the_current_text",  # a read after a cancel is fresh
    "test_a_pointer_a_cut_result_and_a_page_are_not_written_back",  # another worker refuses a cut marker
)


def is_wanted(item):
    driver = getattr(getattr(item, "cls", None), "conformance_driver", None)
    if driver is None:
        return True
    if item.cls.skip_reason(item.function):
        return False  # CI counts a skip as a failure
    if item.name.startswith("test_two_customers_talk"):  # the longest of all, so each takes only one form
        return driver in ONE_PER_ADAPTER and item.name.endswith("[results]") == (driver in SHOWN_RESULTS)
    if "store_url" in item.fixturenames and item.callspec.params["store_url"] != "memory":
        return driver in ON_SHARED_STORES
    return driver in ONE_PER_ADAPTER or not item.name.startswith(LONG)


def pytest_collection_modifyitems(config, items):
    wanted = {item: is_wanted(item) for item in items}
    config.hook.pytest_deselected(items=[item for item in items if not wanted[item]])
    items[:] = filter(wanted.get, items)


def pytest_collection_finish():
    # Otherwise each full garbage collection walks all that the frameworks imported, in 0.3 seconds.
    gc.collect()
    gc.freeze()


def pytest_generate_tests(metafunc):
    if hasattr(metafunc.cls, "conformance_driver") and "store" in metafunc.fixturenames:
        metafunc.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)
