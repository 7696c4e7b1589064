import pytest

from benchmarks.billing_server import BillingServer


@pytest.fixture
def server():
    """Gives the replies in `server.replies` in order, and then says "Done."."""
    replies = []
    with BillingServer(lambda body: replies.pop(0) if replies else "Done.") as running:
        running.replies = replies
        yield running
