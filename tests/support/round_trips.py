"""Counts the round trips that each kind of call makes to Redis."""

import contextlib
import functools
import itertools
import threading
from unittest import mock

from governor_core import ContextBudget, Governor, NearMatch, PromptCache, Replay
from governor_core._util.runtime import BLOCKING, run_sync
from governor_core.chain.step import Step
from governor_core.inbound import Pipeline
from governor_core.selection.settings import Selection
from governor_core.stores.redis.connections import Connections
from governor_core.transcript import Answer
from tests.support.models import request
from tests.support.workers import TOOLS

BACKGROUND = ("toolgovernor-outbox", "toolgovernor-closing")

_numbers = itertools.count()


@contextlib.contextmanager
def counted():
    """Gives a list with an item for each round trip, but for those of the governor's timers."""
    trips, run = [], Connections.run

    def counting(connections, calls):
        thread = threading.current_thread()
        if not isinstance(thread, threading.Timer) and thread.name not in BACKGROUND:
            trips.append([arguments[1] for _, arguments in calls])
        return run(connections, calls)

    with mock.patch.object(Connections, "run", counting):
        yield trips


def with_everything_on(url):
    def embed(texts):
        return [[float(index == hash(text) % 512) for index in range(512)] for text in texts]

    replay = Replay(near=NearMatch(embed, threshold=1.0))
    context, cache = ContextBudget(compact="*"), PromptCache(provider="openai")
    return Governor(
        TOOLS, store=url, replay=replay, inbound=Pipeline.default(), context=context, prompt_cache=cache
    )


def new_session(gov):
    number = next(_numbers)
    return gov.session(f"chat-{number}", user=f"user-{number}")


def call(gov, name):
    return new_session(gov).call(name, {"order": next(_numbers)}, lambda order: "ok")


def step(gov):
    """A first question, with tool selection, which only an adapter can ask for."""
    session = new_session(gov)
    asked, caller, turn = request("Where is my order?"), session._current_caller(), session._turn()
    step = Step(BLOCKING, caller, turn, lambda: asked, lambda edited: Answer("Here."))
    return run_sync(gov._engine.step(step, Selection(k=1, fixed=False)))


def actions(gov):
    return {
        "a miss": functools.partial(call, gov, "get"),
        "a once-only write": functools.partial(call, gov, "refund"),
        "a model step that misses": functools.partial(step, gov),
    }


def of_each_kind(url):
    counts = {}
    with Governor(TOOLS, store=url) as plain, with_everything_on(url) as full:
        for suffix, gov in (("", plain), (", with all capabilities on", full)):
            for name, act in actions(gov).items():
                if gov is full or "step" not in name:
                    act()  # a process also loads each tool's health, once
                    with counted() as trips:
                        act()
                    counts[name + suffix] = len(trips)
    return counts
