"""Converts tables and arrays for a JSON encoder. Their `str` leaves out the middle of a large one."""

from typing import Any

# How NumPy, PyTorch, Polars and Arrow give all their data as plain values.
_EXPORTS = ("tolist", "to_dicts", "to_pylist", "to_list")


def plain_data(value: Any) -> Any:
    """An encoder's `default`. Returns the whole data of a table or an array, and `str` of anything else."""
    kind = type(value)
    packages = {each.__module__.partition(".")[0] for each in kind.__mro__}
    if "pandas" in packages and hasattr(kind, "isna"):
        return _of_pandas(value)
    if "numpy" in packages and getattr(getattr(value, "dtype", None), "kind", None) in ("M", "m"):
        return value.astype(str).tolist()  # as numbers, times would lose their unit
    if "xarray" in packages and hasattr(kind, "to_dict"):
        return value.to_dict()
    if "scipy" in packages and hasattr(kind, "tocoo"):
        cells = value.tocoo()
        return {"shape": list(cells.shape), "row": cells.row, "col": cells.col, "data": cells.data}
    for name in _EXPORTS:
        # NumPy's widest floats give themselves.
        if hasattr(kind, name) and type(data := getattr(value, name)()) is not kind:
            return data
    return str(value)


def _of_pandas(value: Any) -> Any:
    if hasattr(type(value), "columns"):
        # By column, since a row of mixed types would turn large integers into floats.
        columns = [_cells(column) for _, column in value.items()]
        rows = [list(row) for row in zip(*columns, strict=True)]
        return {"columns": _cells(value.columns), "index": _cells(value.index), "data": rows}
    if hasattr(type(value), "iloc"):
        return {"name": value.name, "index": _cells(value.index), "data": _cells(value)}
    return _cells(value)


def _cells(values: Any) -> list[Any]:
    if getattr(values, "nlevels", 1) > 1:  # the labels of a `MultiIndex` are tuples
        levels = [_cells(values.get_level_values(level)) for level in range(values.nlevels)]
        return [list(label) for label in zip(*levels, strict=True)]
    return [
        None if is_missing else cell for cell, is_missing in zip(values.tolist(), values.isna(), strict=True)
    ]
