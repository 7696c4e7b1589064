"""A model with a round price, for the tests of spend."""

from governor_core import Price
from governor_core.transcript import Answer, Message, ModelRequest, Usage

PRICES = {"m": Price(input=10, output=100, cached=1, cache_write=12.5)}
DIME = Usage(5000, 500)


def request(text="Hi", model="m"):
    return ModelRequest({"model": model} if model else {}, [Message("user", text)])


def step(session, usage=DIME, model="m", text="Hi"):
    return session.step(request(text, model), lambda _: Answer("Hello", usage=usage))


def steps_allowed(session, most=50, **options):
    """Takes steps until one is stopped, and returns how many reached the model."""
    return next((count for count in range(most) if step(session, **options).limit), most)
