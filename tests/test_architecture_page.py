"""The diagrams in docs/architecture.md agree with the code."""

import re
from pathlib import Path

from governor_core.engine.call_chain import CALL_STAGES
from governor_core.engine.step_chain import STEP_STAGES

PAGE = Path(__file__).parent.parent / "docs/architecture.md"


def test_the_diagrams_list_every_stage_in_order():
    drawn = re.findall(r"(?m)^  \|  (.+?)  ", PAGE.read_text())
    assert drawn == [stage.name for stage in (*CALL_STAGES, *STEP_STAGES)]
