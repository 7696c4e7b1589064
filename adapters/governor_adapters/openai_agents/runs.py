"""Follows each `Runner.run` from step to step, for the agent's model and tools."""

import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from agents import Agent, Model, RunContextWrapper
from agents.tool_context import ToolContext

from governor_adapters.openai_agents._compat import RunnerState
from governor_core.adapter import Binding, Reply, Run, Tool

# Calls that the SDK or the provider runs with no function tool, and that may change something.
_OTHER_CALLS = (
    "shell_call",
    "local_shell_call",
    "apply_patch_call",
    "computer_call",
    "custom_tool_call",
    "mcp_call",
)

# A hook may run another agent in the same task, so there can be several.
_turns: ContextVar[tuple["Turn", ...]] = ContextVar("turns", default=())


@dataclass(eq=False)
class Step:
    """One model call of a governed agent, and the tool calls that follow it."""

    agent: Agent[Any]
    binding: Binding
    run: Run
    context: RunContextWrapper[Any]
    runner: RunnerState
    turn: "Turn"
    model: Model | None = None
    tools: list[Any] = field(default_factory=list)
    id: object = field(default_factory=object)  # the core keeps this, and must not keep the context


@dataclass(eq=False)
class Turn:
    """One `Runner.run`, across handoffs.

    Attributes:
        step: The latest step. It is None once the run has ended.
        admitted: What the inbound pipeline made of the user's message, once it has seen it.
        rewrites: Each item that the pipeline changed, and the one to send in its place.
        cut_off: The ids of the calls that the provider cut off.
        unsent: Items that the provider lacks, where it holds the history and the governor took a step.
        started_from: The `previous_response_id` of the run's first step.
        unreported: The names of tools that have run without the governor.
    """

    id: str
    invocation: str
    step: Step | None = None
    admitted: Any = None
    rewrites: list[tuple[Any, Any]] = field(default_factory=list)
    cut_off: set[str] = field(default_factory=set)
    unsent: list[Any] = field(default_factory=list)
    started_from: str | None = None
    unreported: list[str] = field(default_factory=list)

    def note(self, output: list[Any]) -> None:
        others = [item for item in output if item.type in _OTHER_CALLS]
        self.unreported += [getattr(item, "name", item.type.removesuffix("_call")) for item in others]

    async def end_step(self) -> None:
        """Reports the calls that ran without the governor, so that what they changed is read anew."""
        step, self.step = self.step, None
        while step is not None and self.unreported:
            await step.run.arecord(Tool(self.unreported.pop()), {}, Reply(value=None))


def current_step() -> Step | None:
    return next((turn.step for turn in reversed(_turns.get()) if turn.step), None)


async def begin_step(
    agent: Agent[Any], binding: Binding, context: RunContextWrapper[Any], runner: RunnerState
) -> Step:
    """Makes the current step. The runner must be awaiting this in its own task."""
    caller = current_step() if isinstance(context, ToolContext) else None  # of an agent that is a tool
    if (turn := turn_of(runner.owner)) is None:
        name = uuid.uuid4().hex
        turn = runner.owner.governor_turn = Turn(name, caller.turn.invocation if caller else name)
    earlier = turn.step or caller
    # An agent that was given no user works for that of the agent which called on it.
    user = earlier.run.user if earlier and binding.user is None else await binding.afind_user(context)
    # A group may span people, so it stands for a conversation only if the user is known.
    conversation = runner.conversation or (runner.config.group_id if user is not None else None)
    conversation = conversation or (earlier.runner.conversation if earlier else None)
    runner = runner._replace(conversation=conversation)
    await turn.end_step()
    run = binding.run(
        conversation=conversation or turn.id,
        named_by="application" if conversation else "run",
        user=user,
        turn=turn.id,
        question=str(context.turn_input[-1:]),
        resumed=runner.paused_at is not None,
        invocation=turn.invocation,
    )
    turn.note(runner.paused_at.output if runner.paused_at else [])
    turn.step = Step(agent, binding, run, context, runner, turn)
    _turns.set((*(each for each in _turns.get() if each.step and each is not turn), turn))
    return turn.step


def turn_of(owner: object) -> Turn | None:
    """Returns the turn of a run, which is kept on `RunnerState.owner`."""
    return getattr(owner, "governor_turn", None)
