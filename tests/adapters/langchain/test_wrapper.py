import subprocess
import sys
from typing import Annotated

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, Tool, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.func import entrypoint

from governor_adapters.langchain import govern_tools
from governor_core import Governor, Read
from tests.support.doubles import Counter


@tool(return_direct=True, extras={"defer_loading": True})
def decorated(city: str, days: int = 1) -> dict:
    """Gets the weather."""
    return {"city": city, "days": (days,)}


class Subclassed(BaseTool):
    name: str = "subclassed"
    description: str = "Gets the weather."
    region: str = "north"

    def _run(self, city: str) -> str:
        return f"{city} in the {self.region}"


SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
KINDS = [
    decorated,
    Subclassed(),
    Tool("simple", lambda text: text.upper(), "Gets the weather."),
    StructuredTool(name="raw", description="Gets the weather.", args_schema=SCHEMA, func=lambda city: [city]),
]


def offered(tool):
    """What a model is told, less the one title that LangChain keeps only for its oldest kind of tool."""
    return repr(convert_to_openai_tool(tool)).replace("'title': '__arg1', ", "")


@pytest.mark.parametrize("original", KINDS, ids=lambda each: each.name)
async def test_a_wrapped_tool_is_the_same_tool(original):
    gov = Governor({"*": Read(share="everyone")})
    (wrapped,) = govern_tools([original], gov)
    assert offered(wrapped) == offered(original) and wrapped.args == original.args
    assert all(getattr(wrapped, name) == getattr(original, name) for name in BaseTool.model_fields)
    args = {"city": "Oslo"}
    values = [wrapped.invoke(args), await wrapped.ainvoke(args), wrapped.run(args), await wrapped.arun(args)]
    assert values == [original.invoke(args)] * 4 and gov.stats().hits == 3
    asked = {"type": "tool_call", "name": original.name, "args": args, "id": "1"}
    assert [wrapped.invoke(asked).content for _ in range(2)] == [original.invoke(asked).content] * 2


def test_text_input_and_the_tools_own_attributes():
    north, south = govern_tools(
        [Subclassed(), Subclassed(region="south")], Governor({"*": Read(share="everyone")})
    )
    assert [north.invoke("Oslo"), south.invoke("Oslo"), south.region] == [
        "Oslo in the north",
        "Oslo in the south",
        "south",
    ]


def test_an_argument_that_the_application_injects_is_in_the_key():
    @tool
    def whoami(customer: Annotated[str, InjectedToolArg]) -> str:
        """Says who asks."""
        return customer

    gov = Governor({"whoami": Read()})
    (wrapped,) = govern_tools([whoami], gov)
    with gov.session():
        assert [wrapped.invoke({"customer": name}) for name in ("ann", "bob", "ann")] == ["ann", "bob", "ann"]
    assert gov.stats().hits == 1


def test_an_error_that_the_tool_turns_into_plain_text_is_not_stored():
    runs = Counter(ToolException("try later"), "fine")
    look = StructuredTool.from_function(
        lambda: runs(), name="look", description="Looks.", handle_tool_error=True
    )
    (wrapped,) = govern_tools([look], Governor({"look": Read(share="everyone")}))
    assert [wrapped.invoke({}) for _ in range(2)] == ["try later", "fine"]


def test_wrapping_twice_governs_once_and_callbacks_fire_once():
    class Starts(BaseCallbackHandler):
        count = 0

        def on_tool_start(self, *args, **kwargs):
            self.count += 1

    gov, starts = Governor(), Starts()
    (wrapped,) = govern_tools(govern_tools([decorated], gov), gov, user="alice")
    wrapped.invoke({"city": "Oslo"}, {"callbacks": [starts]})
    assert (gov.stats().calls, starts.count) == (1, 1)


def test_it_needs_only_langchain_core():
    program = """
import sys
sys.modules.update(langchain=None, langgraph=None)
from governor_core import Governor, Read
from governor_adapters.langchain import GovernorCallbackHandler, govern_tools

def look(city: str) -> str:
    "Looks."
    return city

gov = Governor({"look": Read(share="everyone")})
(wrapped,) = govern_tools([look], gov)
print([wrapped.invoke({"city": "Oslo"}) for _ in range(2)], gov.stats().hits)
from governor_adapters.langchain import GovernorMiddleware
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "['Oslo', 'Oslo'] 1\n"
    assert "install toolgovernor with its 'langchain' extra" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((decorated, Governor()), "list of tools"),
        (([5], Governor()), "BaseTool or a function"),
        (([], {}), "Governor"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(TypeError, match=message):
        govern_tools(*arguments)


def test_a_changed_or_copied_wrapper_runs_as_it_says():
    original = Subclassed()
    (north,) = govern_tools([original], Governor({"*": Read(share="everyone")}))
    south = north.model_copy(update={"region": "south"})
    assert [north.invoke("Oslo"), south.invoke("Oslo")] == ["Oslo in the north", "Oslo in the south"]
    north.region = "west"
    assert (north.invoke("Oslo"), original.region) == ("Oslo in the west", "north")


def test_an_ordinary_argument_named_runtime_is_in_the_key():
    gov = Governor({"images": Read()})
    (wrapped,) = govern_tools([tool("images", description="Lists.")(lambda runtime: runtime)], gov)
    with gov.session():
        assert [wrapped.invoke({"runtime": name}) for name in ("python", "node")] == ["python", "node"]


def test_outside_a_graph_the_enclosing_session_gives_the_user():
    gov = Governor()
    (wrapped,) = govern_tools([decorated], gov, user=lambda runtime: runtime.context.user_id)
    with gov.session(user="alice"):
        assert wrapped.invoke({"city": "Oslo"})["city"] == "Oslo"
    with pytest.raises(AttributeError):
        wrapped.invoke({"city": "Oslo"})


def test_a_graphs_own_calls_are_no_loop_and_a_models_are():
    (wrapped,) = govern_tools([Subclassed()], Governor())
    asked = {"type": "tool_call", "name": "subclassed", "args": {"city": "Oslo"}, "id": "1"}

    @entrypoint()
    def flow(call):
        return [wrapped.invoke(call) for _ in range(7)]

    assert flow.invoke({"city": "Oslo"}) == ["Oslo in the north"] * 7
    assert [each.status for each in flow.invoke(asked)] == ["success"] * 5 + ["error"] * 2
