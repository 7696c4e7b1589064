"""Records a tool call that the application answered or denied itself, without the tool."""

import contextlib
import dataclasses

from governor_core._util.runtime import Runtime
from governor_core.api import settling
from governor_core.chain.call import Call
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.once import attempts, identity
from governor_core.once.attempts import AttemptRecord, AttemptState
from governor_core.outcome import NOTHING
from governor_core.policy import error_results, error_tests
from governor_core.policy.effects import Write
from governor_core.policy.tool import Reply, ToolCall


async def record(engine: Engine, runtime: Runtime, caller: Caller, request: ToolCall, reply: Reply) -> None:
    """`request.id` is that under which the call paused, or None if the governor has never seen it."""
    if (inbound := engine.capabilities.inbound) and inbound.restoring.is_needed(request):
        # Its resources and its claim go by the real values of masked arguments.
        given = request
        masked = dataclasses.replace(given, with_args=lambda args: dataclasses.replace(given, args=args))
        request, _ = await inbound.restoring.restore(engine.conversation(runtime, caller, None), masked)
    call = engine.observed_call(runtime, caller, request, warns=request.id is None)
    # The call is over whatever the store says. At worst its claim stays until the application settles it.
    with contextlib.suppress(StoreError, Unrepresentable, LookupError, ValueError):
        if request.id and await _settle(engine, call, request.id, reply):
            return
    if reply.ran:
        await engine._send(call)


async def _settle(engine: Engine, call: Call, call_id: str, reply: Reply) -> bool:
    """Ends the claim that a once-only write has kept while it paused, if the reply shows how it went."""
    paused = await _paused_attempt(engine, call)
    if paused is None or (reply.ran and _might_have_failed(call, reply)):
        return False
    if not reply.ran and paused.resume != digests.digest_of(call_id):
        return False  # the claim is another call's, or the work has begun in the background
    result = reply.value if reply.ran and codec.is_representable(reply.value) else NOTHING
    await settling.settle(engine, call.runtime, paused.id, reply.ran, result)
    return True


def _might_have_failed(call: Call, reply: Reply) -> bool:
    if reply.failed or call.policy.is_error is None:
        return reply.failed or error_tests.write_might_have_failed(reply.value)
    try:
        return error_results.judged(call.policy.is_error, reply.value, rendered=reply.rendered)
    except Exception:
        return True


async def _paused_attempt(engine: Engine, call: Call) -> AttemptRecord | None:
    if not isinstance(call.policy, Write) or not call.policy.once_within:
        return None
    client, config = engine.services.client, engine.services.config
    key = identity.claim_keys(config.namespace, call, config.max_value_bytes).all[0].name
    found = await client.request(call.scope, client.store.read, attempts.PREFIX + key)
    attempt = found and AttemptRecord.read(key, found)
    return attempt if attempt and attempt.state is AttemptState.PAUSED else None
