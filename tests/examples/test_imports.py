"""The examples run where only their own requirements are installed."""

import subprocess
import sys
from pathlib import Path


def test_the_scripted_model_of_the_demo_and_the_tutorial_needs_no_pytest():
    code = "import sys; sys.modules['pytest'] = None; import benchmarks.billing_server"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True)
