import pytest
from llama_index.core.llms import ImageBlock, MockLLM, TextBlock
from llama_index.core.query_engine import CustomQueryEngine
from llama_index.core.schema import Document
from llama_index.core.tools import FunctionTool, QueryEngineTool, ToolOutput
from llama_index.core.tools.tool_spec.base import BaseToolSpec

from governor_adapters.llamaindex import (
    GovernedFunctionAgent,
    GovernedToolRetriever,
    GovernedToolSpec,
    govern_tools,
)
from governor_core import Governor, GovernorWarning, Read, Write
from tests.support.doubles import Counter


@pytest.fixture
def gov():
    return Governor({"*": Read(share="everyone")})


@pytest.mark.parametrize(
    "value",
    [
        "text",
        "",
        {"rows": (1, 2)},
        [
            TextBlock(text="a chart"),
            ImageBlock(image=b"\x89PNG\r\n\x1a\n"),
            ImageBlock(url="https://example.com/a.png"),
        ],
        [Document(text="one"), Document(text="two")],
    ],
)
async def test_a_hit_equals_the_miss(gov, value):
    original = FunctionTool.from_defaults(lambda city: value, name="look", return_direct=True)
    (wrapped,) = govern_tools([original], gov)
    outputs = [wrapped(city="Oslo"), await wrapped.acall(city="Oslo"), wrapped.call(city="Oslo")]
    assert outputs == [original(city="Oslo")] * 3 and gov.stats().hits == 2
    assert wrapped.metadata is original.metadata and isinstance(wrapped, FunctionTool)


def test_preset_parameters_are_in_the_key_and_the_model_may_override_them(gov):
    class Connection:
        def __init__(self, name):
            self.name = name

    def look(tenant, connection):
        return f"{tenant} on {connection.name}"

    first, second = Connection("first"), Connection("second")
    presets = [("acme", first), ("globex", first), ("acme", second)]
    tools = govern_tools(
        [FunctionTool.from_defaults(look, partial_params={"tenant": t, "connection": c}) for t, c in presets],
        gov,
    )
    assert [each().content for each in tools] == ["acme on first", "globex on first", "acme on second"]
    assert [tools[0](tenant=name).content for name in ("initech", "acme")] == [
        "initech on first",
        "acme on first",
    ]
    assert gov.stats().hits == 1


@pytest.mark.parametrize(
    "options",
    [
        {"fn": lambda: ToolOutput("look", "not now", raw_input={}, is_error=True)},
        {"fn": lambda: "x", "callback": lambda _: ToolOutput("look", "not now", raw_input={}, is_error=True)},
        {"fn": lambda: {"success": False}},
    ],
)
def test_errors_are_not_stored(gov, options):
    (wrapped,) = govern_tools([FunctionTool.from_defaults(name="look", **options)], gov)
    wrapped()
    assert gov.stats().bypass_reasons == {"error results are not stored": 1}


async def test_a_tool_that_is_no_function_tool(gov):
    runs = Counter()

    class Engine(CustomQueryEngine):
        def custom_query(self, query_str):
            return f"{query_str} {runs()}"

    (wrapped,) = govern_tools([QueryEngineTool.from_defaults(Engine(), name="ask")], gov)
    miss, hit = await wrapped.acall(input="why"), wrapped("why")
    assert (hit.content, hit.raw_output) == ("why 1", miss.raw_output)


class Notes(BaseToolSpec):
    spec_functions = ("read", ("write", "awrite"))

    def __init__(self):
        self.text, self.reads = "old", 0

    def read(self) -> str:
        """Reads the note."""
        self.reads += 1
        return self.text

    def write(self, text: str) -> None:
        """Writes the note."""
        self.text = text

    async def awrite(self, text: str) -> None:
        self.text = text


async def test_a_governed_spec_is_a_spec_whose_own_functions_are_governed_too():
    gov = Governor({"read": Read(share="everyone"), "write": Write()})
    spec = GovernedToolSpec(Notes(), gov)
    read, write = await spec.to_tool_list_async()
    assert isinstance(spec, BaseToolSpec) and spec.spec_functions == Notes.spec_functions
    assert [read().content, spec.read(), spec.reads] == ["old", "old", 1]
    await spec.awrite("new")
    assert read().content == "new"
    write(text="newer")
    assert [each().content for each in spec.to_tool_list(["read"])] == ["newer"]
    assert GovernedToolSpec(Notes(), gov).read() == "old"


def test_a_tool_that_finds_its_user_in_the_context_does_not_run_as_nobody(gov):
    (wrapped,) = govern_tools(
        [FunctionTool.from_defaults(lambda: 1, name="look")], gov, user=lambda ctx: "ann"
    )
    with pytest.raises(TypeError, match="without one"):
        wrapped()
    with gov.session(user="ann"):
        assert wrapped().raw_output == 1


def test_mistakes_are_named(gov):
    with pytest.raises(TypeError, match="use govern_tools"):
        GovernedToolSpec([], gov)
    with pytest.raises(TypeError, match="governor must be a Governor"):
        GovernedFunctionAgent(llm=MockLLM(), governor=None)
    with pytest.raises(ValueError, match="user must not be empty"):
        govern_tools([], gov, user="")


def test_presets_can_be_replaced_and_may_be_any_object(gov):
    presets = {"tenant": "acme", "connection": object()}
    original = FunctionTool.from_defaults(
        lambda tenant, connection: tenant, name="look", partial_params=presets
    )
    (wrapped,) = govern_tools([original], gov)
    assert [wrapped.call().content, wrapped.call().content, gov.stats().hits] == ["acme", "acme", 1]
    wrapped.partial_params = {**presets, "tenant": "globex"}
    assert wrapped.call().content == "globex"


def test_trusting_hints_warns_for_a_retrievers_tools_too():
    def double(number: int) -> int:
        """Doubles a number."""
        return 2 * number

    (tool,) = GovernedToolRetriever([double], Governor(trust_read_only_hint=["time"])).retrieve("double")
    with pytest.warns(GovernorWarning, match="no effect"):
        assert tool.call(number=1).raw_output == 2
