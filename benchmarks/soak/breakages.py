"""Ways to break the governor on purpose inside a worker, to show that each check can fail."""

import dataclasses
import itertools

from governor_core.errors import StoreError
from governor_core.keys.digests import Caller
from governor_core.once.attempts import AttemptRecord
from governor_core.once.stage import Once
from governor_core.policy.mark_templates import MarkTemplates
from governor_core.stores.client.circuit_breaker import Breaker


def _invalidate_nothing():
    MarkTemplates.changed = lambda self, args, reader: ()


def _take_all_users_for_one():
    initialise = Caller.__init__
    Caller.__init__ = lambda self, session, user, *rest, **named: initialise(
        self, session, "anyone", *rest, **named
    )


def _claim_nothing():
    async def claim_all(*arguments):
        return None

    Once._claim_all = claim_all


def _fail_for_no_reason():
    through, count = Breaker.through, itertools.count(1)

    def fail():
        raise StoreError("broken on purpose")

    Breaker.through = lambda self, *call: through(self, *(call if next(count) % 50 else [fail]))


def _settle_too_early():
    public = AttemptRecord.public
    AttemptRecord.public = lambda *arguments: dataclasses.replace(public(*arguments), may_still_land=False)


BREAKAGES = {
    "invalidation": _invalidate_nothing,
    "isolation": _take_all_users_for_one,
    "claims": _claim_nothing,
    "health": _fail_for_no_reason,
    "settling": _settle_too_early,
}
