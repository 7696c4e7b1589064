import pytest

from benchmarks import soak

SMALL = [
    "--calls",
    "3000",
    "--resources",
    "50",
    "--processes",
    "2",
    "--threads",
    "4",
    "--kills",
    "1",
    "--timeout",
    "20",
]


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_a_small_soak_passes_and_fails_when_invalidation_is_broken(store, request):
    if store == "redis":
        request.getfixturevalue("needs_redis")
    assert soak.main([*SMALL, "--store", store]) == 0
    assert soak.main([*SMALL, "--store", store, "--break-invalidation"]) == 1


def test_the_check_knows_a_stale_read_from_one_that_raced_and_sees_a_doubled_payment():
    history = [(soak.WROTE, 1, 2, 100), (soak.HIT, 1, 1, 99), (soak.HIT, 1, 1, 101), (soak.READ, 1, 2, 102)]
    figures = soak.check([*history, (soak.PAID, 1, 0, 0), (soak.PAID, 1, 0, 0), (soak.PAID, 1, 1, 0)])
    assert (figures["stale reads"], figures["doubled once-only writes"]) == (1, 1)
