"""Wraps an agent's model, so that the user's message and each model call pass through the governor."""

import asyncio
import dataclasses
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from agents import ItemHelpers, Model, ModelBehaviorError, ModelResponse, ModelSettings, Usage, UserError
from agents.models.fake_id import FAKE_RESPONSES_ID

from governor_adapters.openai_agents import _compat, runs
from governor_adapters.openai_agents.codec import Codec, Reply, Request, to_item, to_message
from governor_adapters.openai_agents.events import events_of
from governor_adapters.openai_agents.tools import missing_tool
from governor_core.adapter import Ending

Send = Callable[[Model, Request], Awaitable[ModelResponse]]

_SIGNATURE = inspect.signature(Model.get_response)
_LAST_EVENTS = ("response.completed", "response.incomplete")
_MAX_ITEMS_AT_ONCE = 20


class GovernedModel(Model):
    """`wrapped` is a model, or a name for the run's `model_provider`. Other attributes are the model's."""

    def __init__(self, wrapped: Model | str | None) -> None:
        self.wrapped = wrapped

    def __getattr__(self, name: str) -> Any:
        is_known = isinstance(vars(self).get("wrapped"), Model) or runs.current_step() is not None
        if name.startswith("__") or name == "wrapped" or not is_known:
            raise AttributeError(name)
        return getattr(self._resolved(), name)

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        reply = await self._step(_request(args, kwargs), lambda model, request: model.get_response(**request))
        return reply.response

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        events: asyncio.Queue[Any] = asyncio.Queue()
        last: list[Any] = []  # held back, as the governor has yet to count it, and may change its calls

        async def send(model: Model, request: Request) -> ModelResponse:
            items, settings = [], request["model_settings"]
            if settings.include_usage is None and self._current().binding.limits_spend:
                request = {**request, "model_settings": dataclasses.replace(settings, include_usage=True)}
            async for event in model.stream_response(**request):
                items += [event.item] if event.type == "response.output_item.done" else []
                (last.append if event.type in _LAST_EVENTS else events.put_nowait)(event)
            if not last:
                raise ModelBehaviorError("The model's stream ended before its response was complete.")
            response, is_whole = last[-1].response, last[-1].type == "response.completed"
            response.output = response.output or items
            reply = ModelResponse(response.output if is_whole else [], Usage(), response.id)
            reply.usage = response.usage  # read only by the codec
            return reply

        step = asyncio.ensure_future(self._step(_request(args, kwargs), send))
        step.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while (event := await events.get()) is not None:
                yield event
        finally:
            step.cancel()
            await asyncio.gather(step, return_exceptions=True)
        response = step.result().response
        for event in last[-1:] or events_of(response):
            yield event

    def get_default_model_settings(self) -> ModelSettings | None:
        return self.wrapped.get_default_model_settings() if isinstance(self.wrapped, Model) else None

    def get_retry_advice(self, request: Any) -> Any:
        return self._resolved().get_retry_advice(request)

    async def close(self) -> None:
        if isinstance(self.wrapped, Model):
            await self.wrapped.close()

    async def _cleanup_on_run_end(self, owner: object) -> None:
        if turn := runs.turn_of(owner):
            await turn.end_step()

    def _current(self) -> runs.Step:
        step = runs.current_step()
        if step is None or step.agent.model is not self:
            raise UserError("A governed model works only in a run of the agent that govern_agent returned.")
        return step

    def _resolved(self) -> Model:
        if isinstance(self.wrapped, Model):
            return self.wrapped
        step = self._current()
        step.model = step.model or step.runner.config.model_provider.get_model(self.wrapped)
        return step.model

    async def _step(self, request: Request, send: Send) -> Reply:
        step, model, tools = self._current(), self._resolved(), request["tools"]
        turn, config, codec = step.turn, step.runner.config, Codec(model, step)
        step.tools = tools
        step.runner.owner.record_model(model)  # so that the runner releases what it holds for the run
        if not isinstance(self.wrapped, Model):
            asked = {"prompt": request["prompt"], "has_tools": bool(tools or request["handoffs"])}
            request["model_settings"] = _compat.with_named_defaults(
                request["model_settings"], step.agent, self.wrapped, config, model, **asked
            )
        await _admit(step, request)
        if turn.admitted.answer is not None:
            return codec.from_answer(request, turn.admitted.answer)

        failures: list[Exception] = []

        async def ask(edited: Request) -> Reply:
            ending = Ending()
            try:
                response = await send(view := _compat.reporting_to(ending, model), edited)
            except ModelBehaviorError as error:
                if (usage := _compat.usage_in(error)) is None:
                    raise
                failures.append(error)  # it is raised once the call has been counted, since it is paid for
                return Reply(ModelResponse([], usage, None), Ending("incomplete"))
            # The SDK raises for an incomplete reply of Responses, and calls any of Chat Completions complete.
            is_chat = any(getattr(item, "id", None) == FAKE_RESPONSES_ID for item in response.output)
            if is_chat and view is model and step.binding.replays:
                step.binding.warn(
                    f"{type(model).__name__} does not show how a reply ended, so none is stored for replay. "
                    "Subclass the SDK's model instead of wrapping it."
                )
            statuses = [item.status for item in response.output if item.type == "message" and not is_chat]
            return Reply(response, Ending(*ending.reasons, *statuses, expected=is_chat))

        request["input"] = [*turn.unsent, *request["input"]]
        reply = await step.run.astep(codec, request, ask)
        if failures:
            raise failures[-1]
        output = reply.response.output
        turn.cut_off.update(reply.cut_off())
        turn.note(output)
        if step.runner.is_remote:
            await _keep_unsent(step, model, request, reply)
        if config.tool_not_found_behavior == "return_error_to_model":
            known = {
                *(each.name for each in tools),
                *(each.tool_name for each in request["handoffs"]),
                "json_tool_call",
            }
            names = {each.name for each in output if each.type == "function_call" and not each.namespace}
            tools += [missing_tool(name, step.binding, config) for name in names - known]  # the runner's list
        return reply


def _request(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Request:
    request = dict(_SIGNATURE.bind(None, *args, **kwargs).arguments)
    del request["self"]
    if isinstance(request["input"], str):
        request["input"] = ItemHelpers.input_to_new_input_list(request["input"])
    return request


async def _admit(step: runs.Step, request: Request) -> None:
    """Screens the user's message once in a run. The runner sends its original text at every step."""
    turn, items = step.turn, request["input"]
    if turn.admitted is None:
        turn.started_from = request["previous_response_id"]
        turn.admitted = await step.run.aadmit(map(to_message, items))
        turn.rewrites = [(items[index], to_item(message)) for index, message in turn.admitted.edits.items()]
    items = request["input"] = list(items)
    for original, rewritten in reversed(turn.rewrites):
        if original in items:
            items[len(items) - 1 - items[::-1].index(original)] = rewritten


async def _keep_unsent(step: runs.Step, model: Model, request: Request, reply: Reply) -> None:
    """Keeps the governor's own steps for a provider that holds the history, which has not seen them."""
    own = [
        {name: value for name, value in item.items() if name not in ("id", "provider_data")}
        for item in (reply.response.to_input_items() if reply.answer else ())
    ]
    items = step.turn.unsent = [*request["input"], *own] if own else []
    conversation, client = request["conversation_id"], _compat.client_of(model)
    if reply.answer and not reply.answer.calls and conversation and client:  # or its calls stay unanswered
        for start in range(0, len(items), _MAX_ITEMS_AT_ONCE):
            await client.conversations.items.create(
                conversation, items=items[start : start + _MAX_ITEMS_AT_ONCE]
            )
