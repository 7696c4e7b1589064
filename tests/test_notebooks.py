"""The notebooks run offline. `make notebooks` runs them too, and saves their outputs."""

import os
import re
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def executed(path):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        config = Config(
            {"KernelManager": {"transport": "ipc", "ip": f"{folder}/kernel"}} if os.name == "posix" else {}
        )
        NotebookClient(
            notebook, record_timing=False, config=config, resources={"metadata": {"path": path.parent}}
        ).execute()
    return notebook


def printed(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    return "".join(output.get("text", f"<{output.output_type}>") for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_prints_what_it_was_saved_with_and_no_local_path(path):
    assert printed(executed(path)) == printed(nbformat.read(path, as_version=4)) != ""
    assert not re.search(r"/(?:tmp|home|root|Users|usr|var)/|site-packages|:\\\\", path.read_text())


if __name__ == "__main__":
    for each in NOTEBOOKS:
        nbformat.write(executed(each), each)
