"""Governs the model steps of a graph that the application builds itself."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import (
    Runnable,
    RunnableConfig,
    RunnableParallel,
    RunnableSequence,
    RunnableWithFallbacks,
    ensure_config,
)
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.tools import BaseTool
from pydantic import Field

from governor_adapters.langchain import _compat, streaming, unknown_tools
from governor_adapters.langchain.bound import STRUCTURED, BoundCodec, Parser, options_of, request_of
from governor_adapters.langchain.runs import RunView, User, bind, regenerating
from governor_adapters.langchain.steps import to_ai_message, to_native, to_neutral
from governor_adapters.langchain.streaming import Chunks
from governor_adapters.langchain.wrapper import Wrappers, as_base_tool, is_governed, with_user_of
from governor_core import Governor, Selection
from governor_core.adapter import Binding

Model = TypeVar("Model", bound=Runnable[Any, Any])

_NO_USER = (
    "govern_model has no user=, though another adapter has, and cannot find it. Give it the same user=."
)
_NO_TOOLS = (
    "govern_model governs no tool call, so what is declared about this graph's tools cannot work here. "
    "Give the ToolNode govern_tools(tools, governor)."
)


def govern_model(
    model: Model,
    governor: Governor,
    *,
    user: User = None,
    select: Selection | int | None = None,
    screen: bool = True,
) -> Model:
    """Wraps a chat model, to do in a graph of your own what `GovernorMiddleware` does for an agent's model.

    Use it with `govern_tools`. Call `bind_tools` or `with_structured_output` before or after. The result has
    `builtin_tools`, which are to be governed and bound with your own.

    Args:
        user: The user's id, or a function of the runtime that returns it.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
        screen: Whether a request's last human messages go through the inbound pipeline. Turn it off for a
            model whose prompts your code writes, such as a grader.
    """
    if not isinstance(screen, bool):
        raise TypeError(f"screen must be True or False; got {screen!r}")
    binding = bind(governor, user, select, sees=("messages", "steps") if screen else ("steps",))
    options = {"binding": binding, "wrappers": Wrappers(binding), "screens": screen}
    governed: Model = _governed(model, options)
    if governed is model:
        raise TypeError(
            "model must be a chat model, or one with bound tools, structured output, retries or fallbacks; "
            f"got a {type(model).__name__}"
        )
    return governed


def _governed(part: Any, options: Mapping[str, Any]) -> Any:
    """Returns a copy of a runnable in which each chat model is governed, or itself if it has none."""
    if isinstance(part, BaseChatModel):
        inner = ungoverned(part, options["binding"])
        return GovernedModel(governed_model=inner, profile=inner.profile, **options)
    if isinstance(part, RunnableSequence):
        steps = part.steps
        parsers = [*map(_parser_between, steps, steps[1:]), None]
        made = [
            _governed(step, {**options, "parser": parser} if parser else options)
            for step, parser in zip(steps, parsers, strict=True)
        ]
        return part if _are_same(made, steps) else RunnableSequence(*made, name=part.name)
    if isinstance(part, RunnableParallel):
        named = {name: _governed(step, options) for name, step in part.steps__.items()}
        return part if _are_same(named.values(), part.steps__.values()) else RunnableParallel(named)
    if isinstance(part, RunnableWithFallbacks):
        first, *others = made = [_governed(each, options) for each in part.runnables]
        is_same = _are_same(made, part.runnables)
        return part if is_same else part.model_copy(update={"runnable": first, "fallbacks": others})
    if isinstance(part, RunnableBindingBase) and (bound := _governed(part.bound, options)) is not part.bound:
        return part.model_copy(update={"bound": bound})
    return part


def _are_same(these: Any, those: Any) -> bool:
    return all(one is other for one, other in zip(these, those, strict=True))


def _parser_between(step: Any, following: Runnable[Any, Any]) -> Parser | None:
    """Returns the parser, if these are the two steps that `with_structured_output` makes."""
    raw = step.steps__.get("raw") if isinstance(step, RunnableParallel) else None
    asking = raw or step
    if not isinstance(asking, RunnableBindingBase) or STRUCTURED not in asking.kwargs:
        return None
    if raw is None:
        return lambda reply: following.invoke(reply, {"callbacks": []})
    return lambda reply: following.invoke({"raw": reply}, {"callbacks": []})["parsed"]


def ungoverned(model: Any, binding: Binding) -> Any:
    """Takes off this governor's wrapper, so that no step is governed twice."""
    if RunnableBindingBase in type(model).__mro__:  # `isinstance` is slow for pydantic's classes
        bound = ungoverned(model.bound, binding)
        return model if bound is model.bound else model.model_copy(update={"bound": bound})
    is_ours = type(model) is GovernedModel and model.binding.governor is binding.governor
    return model.governed_model if is_ours else model


class GovernedModel(BaseChatModel):
    """Delegates each entry point to the wrapped model, which so keeps its callbacks and its streaming."""

    governed_model: BaseChatModel = Field(exclude=True, repr=False)
    binding: Binding = Field(exclude=True, repr=False)
    wrappers: Wrappers = Field(exclude=True, repr=False)
    screens: bool = Field(exclude=True, repr=False)
    bound_tools: Any = Field((), exclude=True, repr=False)
    parser: Any = Field(None, exclude=True, repr=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "governed_model":
            return super().__getattr__(name)  # type: ignore[misc]
        return getattr(self.governed_model, name)

    def __deepcopy__(self, memo: object = None) -> "GovernedModel":
        return self

    @property
    def builtin_tools(self) -> list[BaseTool]:
        """The tools that read on in a cut result and search for tools, where those are configured."""
        return list(map(as_base_tool, self.binding.builtin_tools))

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self._again(self.governed_model.bind_tools(tools, **kwargs), tools)

    def with_structured_output(self, *args: Any, **kwargs: Any) -> Runnable[LanguageModelInput, Any]:
        return self._again(self.governed_model.with_structured_output(*args, **kwargs), ())

    def invoke(self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _Step(self, input, config, kwargs).take(None)

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Any:
        return await _Step(self, input, config, kwargs).atake(None)

    def stream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        return streaming.stream(_Step(self, input, config, kwargs).take, bool(self.binding.selection))

    def astream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        return streaming.astream(_Step(self, input, config, kwargs).atake, bool(self.binding.selection))

    def get_num_tokens_from_messages(self, *args: Any, **kwargs: Any) -> int:
        return self.governed_model.get_num_tokens_from_messages(*args, **kwargs)

    @property
    def _llm_type(self) -> str:
        return self.governed_model._llm_type

    def _get_ls_params(self, *args: Any, **kwargs: Any) -> Any:
        return self.governed_model._get_ls_params(*args, **kwargs)

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        """Is reached through `generate`, which has told the callbacks already."""
        reply = self.invoke(messages, {"callbacks": []}, **kwargs, **({"stop": stop} if stop else {}))
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _again(self, made: Runnable[Any, Any], tools: Sequence[Any]) -> Runnable[Any, Any]:
        options = {name: getattr(self, name) for name in ("binding", "wrappers", "screens")}
        governed: Runnable[Any, Any] = _governed(made, {**options, "bound_tools": tuple(tools)})
        if governed is made:
            raise TypeError(f"govern_model cannot find the chat model in a {type(made).__name__}")
        return governed


class _Step:
    """One call into a governed model. With `chunks` it streams."""

    def __init__(
        self, model: GovernedModel, given: Any, config: RunnableConfig | None, options: Mapping[str, Any]
    ) -> None:
        self._model, self._config, self._options = model, config, options
        self._view = RunView(ensure_config(config))
        self._messages = _as_messages(given)
        binding = (
            with_user_of(self._tools().values(), model.binding) if model.binding.lacks_user else model.binding
        )
        self._run = self._view.run(binding)
        if binding.lacks_user and self._run.user is None and not self._tools():
            binding.warn(_NO_USER)
        if options.get("tools") and not model.parser:
            in_graph = _compat.agents_tools(self._view.configurable)
            if in_graph and not any(map(is_governed, in_graph)):
                binding.warn(_NO_TOOLS)
        self._codec = BoundCodec(model.wrappers, self._tools, model.parser)
        is_after_tools = self._messages and isinstance(self._messages[-1], ToolMessage)
        self._new = map(to_neutral, self._messages if model.screens and not is_after_tools else ())

    def take(self, chunks: Chunks | None) -> AIMessage:
        def send(request: ModelRequest[Any]) -> ModelResponse[Any]:
            if chunks is None:
                return ModelResponse([self._ask(request, "invoke")])
            for chunk in self._ask(request, "stream"):
                chunks.add(chunk)
            return ModelResponse([chunks.whole()])

        for message, call in unknown_tools.uncounted(self._run, self._messages):
            unknown_tools.remember(self._run, message, self._run.call(call, self._view.step))
        admitted = self._run.admit(self._new) if self._model.screens else None
        if admitted and admitted.answer:
            return to_ai_message(admitted.answer, None)
        with regenerating(self._model.binding, self._view):
            return _reply_in(self._run.step(self._codec, self._request(admitted), send))

    async def atake(self, chunks: Chunks | None) -> AIMessage:
        async def send(request: ModelRequest[Any]) -> ModelResponse[Any]:
            if chunks is None:
                return ModelResponse([await self._ask(request, "ainvoke")])
            async for chunk in self._ask(request, "astream"):
                chunks.add(chunk)
            return ModelResponse([chunks.whole()])

        for message, call in unknown_tools.uncounted(self._run, self._messages):
            unknown_tools.remember(self._run, message, await self._run.acall(call, self._view.step))
        admitted = await self._run.aadmit(self._new) if self._model.screens else None
        if admitted and admitted.answer:
            return to_ai_message(admitted.answer, None)
        with regenerating(self._model.binding, self._view):
            return _reply_in(await self._run.astep(self._codec, self._request(admitted), send))

    def _request(self, admitted: Any) -> ModelRequest[Any]:
        for index, message in admitted.edits.items() if admitted else ():
            self._messages[index] = to_native(message)
        messages = [unknown_tools.with_notice(self._run, each) for each in self._messages]
        return request_of(self._model.governed_model, messages, self._options)

    def _ask(self, request: ModelRequest[Any], method: str) -> Any:
        return getattr(request.model, method)(request.messages, self._config, **options_of(request))

    def _tools(self) -> dict[str, BaseTool]:
        """The tools by name. Those that the graph runs come first, as they are the ones that are wrapped."""
        tools = [*self._model.bound_tools, *(_compat.agents_tools(self._view.configurable) or ())]
        return {tool.name: tool for tool in tools if isinstance(tool, BaseTool)}


def _as_messages(given: LanguageModelInput) -> list[BaseMessage]:
    if not isinstance(given, str | PromptValue | Sequence):
        raise ValueError(
            f"a model takes a text, a prompt or a list of messages; got a {type(given).__name__}"
        )
    return list(convert_to_messages([given] if isinstance(given, str) else given))


def _reply_in(response: ModelResponse[Any]) -> AIMessage:
    reply = response.result[0]
    assert isinstance(reply, AIMessage)
    return reply
