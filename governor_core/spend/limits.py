"""The stage that ends a run which has reached a spend limit, and charges each model call to its limits."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from governor_core._util.runtime import unwinding
from governor_core.chain.call import Call, running_call
from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Step
from governor_core.chain.turns import Turn
from governor_core.errors import UnknownPrice
from governor_core.keys.digests import Caller
from governor_core.spend import prices
from governor_core.spend.accounts import Account, Accounts, Amount
from governor_core.spend.meter import Meter
from governor_core.spend.savings import CHARACTERS_PER_TOKEN
from governor_core.spend.settings import SpendLimit
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer, length_of
from governor_core.usage import Usage

_ONE_CALL = Amount(model_calls=1)
_UNSENT_AT_ONCE = 4
_WHOSE = {"turn": "this turn", "session": "this session", "user": "this user", "everyone": "this application"}
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


class _Payer(NamedTuple):
    """Who pays for a step. `calls` are the governed calls that it runs inside, as a subagent does."""

    caller: Caller
    user: Caller
    turn: Turn | None
    calls: list[Call]


class Limiter:
    """Runs just before the model, so an answer that costs nothing is never stopped or charged."""

    def __init__(self, services: Services, limits: Sequence[SpendLimit], meter: Meter) -> None:
        self._services, self._limits, self._meter = services, limits, meter
        self._shadow = services.config.shadow
        self._limits_usd = any(limit.usd for limit in limits)
        self.accounts = Accounts(services.client, services.clock)
        if self._limits_usd and not meter.prices.table and not prices.has_published_prices():
            self._refuse_unpriced("no model has a price")

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        if self._limits_usd and step.model.name and (await self._meter.find_price(step))[1] is None:
            self._refuse_unpriced(f"the model {step.model.name!r} has no known price")
        payer = self._payer(step)
        accounts = self._limits_by_account(payer)
        await self.accounts.send_unsent(step.scope, _UNSENT_AT_ONCE)
        if reached := await self._check(step, accounts) or await self._reserve_call(step, accounts):
            self._services.events.emit(EventKind.LIMIT, reached, None, step.caller, model=step.model.name)
            return await call_next(step) if self._shadow else _stop(payer, reached)
        answer = await call_next(step)
        if answer.from_cache:
            return answer
        if metered := [each for each, limits in accounts.items() if any(x.usd or x.tokens for x in limits)]:
            await self._charge(step, answer, metered)
        return answer

    async def is_reached(self, step: Step) -> bool:
        """Returns whether a limit would stop this step. It charges nothing."""
        return await self._check(step, self._limits_by_account(self._payer(step))) is not None

    def _payer(self, step: Step) -> _Payer:
        inner = running_call()
        calls = [] if inner is None else [*reversed(inner.ancestors), inner]
        ours = [call for call in calls if call.owner is self._services]
        callers = [*(call.caller for call in ours if not call.caller.is_sessionless), step.caller]
        user = next((each for each in callers if each.user is not None), callers[0])
        return _Payer(callers[0], user, next((call.turn for call in ours if call.turn), step.turn), calls)

    def _limits_by_account(self, payer: _Payer) -> dict[Account, list[SpendLimit]]:
        accounts: dict[Account, list[SpendLimit]] = {}
        for limit in self._limits:
            for account in self._accounts_of(limit, payer):
                accounts.setdefault(account, []).append(limit)
        return accounts

    def _accounts_of(self, limit: SpendLimit, payer: _Payer) -> list[Account]:
        warn = self._services.warnings.once
        if limit.per == "turn":
            if payer.turn is None:
                warn(
                    "A SpendLimit per turn cannot apply to a step outside any turn. "
                    "Call session.new_turn() whenever the user speaks."
                )
                return []
            # A resumed turn has a new invocation, and the agents of one invocation have a turn each.
            names = filter(None, [payer.turn.token, payer.turn.invocation])
            return [Account(f"turn:{payer.user.reader}:{name}", None, False) for name in names]
        if limit.per == "user" and payer.user.user is None:
            warn(
                "A SpendLimit per user met a session with no user, and limits each such session by itself. "
                "Give the session or the adapter a user=, or add a limit per 'everyone'."
            )
        whose = (payer.user if limit.per == "user" else payer.caller).audiences[limit.per]
        # Shadow mode must not use up what a worker that enforces the limit has left.
        key = f"{'shadow-' * self._shadow}spend:{limit.per}:{limit.seconds or ''}:{whose}"
        is_of_session = whose == payer.caller.audiences["session"]
        # Sessions are many, and in a memory store they would take the room of once-only records.
        is_local = is_of_session and (payer.caller.lasts_one_run or not self._services.client.store.shared)
        return [Account(key, limit.seconds, not is_local)]

    async def _check(self, step: Step, accounts: dict[Account, list[SpendLimit]]) -> str | None:
        for account, limits in accounts.items():
            if reached := _reached(limits, await self.accounts.spent(step.scope, account)):
                return reached
        return None

    async def _reserve_call(self, step: Step, accounts: dict[Account, list[SpendLimit]]) -> str | None:
        """Counts the call before it is made, so that concurrent steps cannot exceed a number of calls."""
        now, reserved = self._services.clock(), list[Account]()
        for account, limits in accounts.items():
            if not (counting := [limit for limit in limits if limit.model_calls]):
                continue
            most = min(limit.model_calls or 0 for limit in counting)
            if not await self.accounts.add(
                step.scope, account, now, _ONE_CALL, functools.partial(_is_below, most)
            ):
                for each in reserved:
                    await self.accounts.add(step.scope, each, now, _ONE_CALL.negated())
                return _reached(counting, Amount(model_calls=most))
            reserved.append(account)
        return None

    async def _charge(self, step: Step, answer: Answer, accounts: list[Account]) -> None:
        assert step.cost is not None
        model, usage, usd, _ = step.cost
        if usage is None:
            self._services.warnings.once(
                f"The model {model!r} reported no usage, so spend limits estimate it from the text. For a "
                "stream, ask for usage: stream_usage=True in LangChain, or "
                "stream_options={'include_usage': True}. In session.step, return Answer(usage=...)."
            )
            usage = _estimated(step, answer)
            price = (await self._meter.find_price(step, None, usage.input_tokens))[1]
            usd = price.cost(usage) if price else None
        amount = Amount(round((usd or 0) * 1e9), usage.input_tokens + usage.output_tokens)
        now, waiting = self._services.clock(), list(accounts)
        try:
            while waiting:
                await self.accounts.add(step.scope, waiting.pop(), now, amount)
        finally:  # any that are left if the caller is cancelled
            for account in waiting:
                unwinding(functools.partial(self.accounts.add_here, account, now, amount))
        if usd is None and self._limits_usd:
            unnamed = "neither the request nor the response names the model"
            self._refuse_unpriced(f"the model {model!r} has no known price" if model else unnamed)

    def _refuse_unpriced(self, cause: str) -> None:
        extra = "" if prices.has_published_prices() else "install toolgovernor with its 'prices' extra, "
        message = (
            f"A SpendLimit in dollars cannot work, as {cause}. To mend that, {extra}give "
            "Governor(prices={'the model': Price(input=..., output=...)}), or limit tokens instead."
        )
        if not self._shadow:
            raise UnknownPrice(message)
        self._services.warnings.once(message)


def _stop(payer: _Payer, reached: str) -> Answer:
    for call in payer.calls:  # or a tool that runs a subagent would cache this message as its result
        call.bypass("a spend limit stopped the agent inside it")
    text = f"I stopped because {reached}. The task may not be finished."
    return Answer(text, finish="stopped", reason=reached, limit=reached)


def _is_below(most: int, spent: Amount) -> bool:
    return spent.model_calls < most


def _reached(limits: Sequence[SpendLimit], spent: Amount) -> str | None:
    """Describes the first of the limits that has been reached, if any has."""
    for limit in limits:
        if limit.usd and spent.nano_usd >= max(1, round(limit.usd * 1e9)):
            whole, _, cents = f"{limit.usd:,.9f}".partition(".")
            most = f"${whole}.{cents.rstrip('0'):0<2}"
        elif limit.tokens and spent.tokens >= limit.tokens:
            most = _counted(limit.tokens, "token")
        elif limit.model_calls and spent.model_calls >= limit.model_calls:
            most = _counted(limit.model_calls, "model call")
        else:
            continue
        return f"{_WHOSE[limit.per]} has reached its spend limit of {most}{_within(limit.seconds)}"
    return None


def _within(window: float | None) -> str:
    if window is None:
        return ""
    unit, size = next((each for each in _UNITS if window % each[1] == 0), ("second", 1))
    return f" in {_counted(round(window / size), unit)}"


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'s' * (count != 1)}"


def _estimated(step: Step, answer: Answer) -> Usage:
    """Guesses the tokens of a call from its text, with nothing taken to be cached."""
    request = step.request
    sent = sum(len(each.text) + len(str(each.calls or "")) for each in request.messages)
    sent += length_of(request.tools)
    said = len(answer.text) + len(str(answer.calls or answer.output_call or ""))
    return Usage(1 + sent // CHARACTERS_PER_TOKEN, 1 + said // CHARACTERS_PER_TOKEN)
