"""Mixins that convert statistics and reports to JSON, data frames and HTML."""

import dataclasses
from typing import Any

from governor_core._util import imports
from governor_core.telemetry.display.table import Table


class Data:
    """A mixin that converts a dataclass to JSON."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as a dict of JSON values."""
        import json

        fields: dict[str, Any] = json.loads(self.to_json())
        return fields

    def to_json(self: Any) -> str:
        """Returns the fields as JSON text."""
        import json

        return json.dumps(dataclasses.asdict(self))


class Figures:
    """A mixin that displays statistics as tables and charts in Jupyter, and converts them for pandas."""

    __slots__ = ()

    def to_frame(self) -> Any:
        """Returns a pandas data frame with a row for each tool. It needs the `pandas` extra."""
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
