"""The work of checking declarations grows linearly with their number and with the number of tools."""

import difflib
import warnings
from fnmatch import fnmatchcase
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governor_core import Read, Write
from governor_core.policy import globs
from governor_core.policy.tool import Tool


@pytest.mark.parametrize("form", ["get_{}_x", "get_{}_*", "*_{}_x", "*_{}_*", "get_*{}_?", "get_{}_[xy]"])
@pytest.mark.parametrize("undone", [False, True])
def test_many_unused_declarations_cost_few_searches_and_few_warnings(make, form, undone):
    declared = {
        form.format(f"n{n}"): Write(once_within=60, undone_by=f"undo_{n}_*") if undone else Read()
        for n in range(1500)
    }
    with (
        mock.patch.object(difflib, "get_close_matches", return_value=[]) as searches,
        mock.patch.object(globs, "fnmatchcase", wraps=fnmatchcase) as matches,
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        make(declared)._engine.services.declarations.check_against([Tool(f"get_n{n}_x") for n in range(300)])
    assert searches.call_count == (20 if undone else 10) and matches.call_count <= 1500
    assert len(caught) < 25 and "1,190 more declarations match none" in str(caught[-1].message)


@given(st.lists(st.text("ab*?[]!", max_size=6), max_size=8), st.text("ab[]", max_size=5), st.booleans())
def test_the_index_finds_what_trying_each_glob_finds(patterns, name, is_long):
    name += "a" * 200 * is_long
    assert globs.GlobIndex(patterns).matching(name) == [each for each in patterns if fnmatchcase(name, each)]
