"""The shipped suite fails a faulty adapter and says why, when pytest runs it in another project."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

SELECTION = "test_the_offered_tools_only_grow_and_keep_their_order"
# The adapter, a scenario that it must fail, and a part of the message.
FAULTS = [
    ("TestIgnoresTheUser", "test_two_customers_share_the_docs_and_not_an_order", "'open' != \"bob's\""),
    (
        "TestRunsARefusedCall",
        "test_a_loop_is_warned_of_at_the_third_call_and_runs_no_further_than_the_fifth",
        "{'get_order': 6} != {'get_order': 4}",
    ),
    ("TestDropsNotices", "test_a_refund_is_paid_once_and_the_model_is_told", "'already done' in"),
    ("TestUnfinished", "test_a_result_expires", "TestUnfinished must implement make_agent"),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The messages of the scenarios by name, under each test class and verdict."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("plain_adapter.py", "faulty_adapters.py"):
        shutil.copy(Path(__file__).with_name(name), folder)
    command = [sys.executable, "-m", "pytest", "faulty_adapters.py", "--junitxml=report.xml", "--tb=line"]
    chosen = ["TestSound", SELECTION, *(f"{adapter} and {scenario}" for adapter, scenario, _ in FAULTS)]
    command += ["-k", " or ".join(chosen)]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout + done.stderr
    found = defaultdict(dict)
    for case in ElementTree.parse(folder / "report.xml").iter("testcase"):
        verdict, message = (case[0].tag, case[0].get("message")) if len(case) else ("passed", "")
        found[case.get("classname").rpartition(".")[2], verdict][case.get("name")] = message
    return found


def test_the_adapter_passes_without_its_faults(report):
    assert report["TestSound", "passed"]
    assert report["TestSound", "failure"] == report["TestSound", "error"] == {}


@pytest.mark.parametrize(("adapter", "scenario", "expected"), FAULTS, ids=[each[0] for each in FAULTS])
def test_a_fault_fails_a_scenario_that_says_what_was_expected(report, adapter, scenario, expected):
    assert expected in report[adapter, "failure"][scenario]


def test_a_skipped_scenario_names_the_missing_ability_or_extra(report):
    assert "sees_model_steps = False" in report["TestSound", "skipped"][SELECTION]
    assert "'search' extra" in report["TestUnfinished", "skipped"][SELECTION]
