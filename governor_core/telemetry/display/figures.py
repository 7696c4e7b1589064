"""What all statistics and reports can do."""

import dataclasses
from typing import Any

from governor_core._util import imports
from governor_core.telemetry.display.table import Table


class Data:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        import json

        fields: dict[str, Any] = json.loads(self.to_json())
        return fields

    def to_json(self: Any) -> str:
        """As JSON text."""
        import json

        return json.dumps(dataclasses.asdict(self))


class Figures:
    """Displays as tables and charts in Jupyter."""

    __slots__ = ()

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each tool. Needs the `pandas` extra."""
        imports.require("pandas", "pandas", "to_frame()")
        import pandas

        table = self._by_tool()
        return pandas.DataFrame(table.rows, columns=table.columns).set_index(table.columns[0])

    def _by_tool(self) -> Table:
        raise NotImplementedError

    def _tables(self) -> list[Table]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        from governor_core.telemetry.display import html

        return html.fragment(self._tables())
