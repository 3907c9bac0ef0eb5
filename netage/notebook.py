"""How netage's objects show themselves in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def as_html(title: str, lines: Iterable[str] = (), table: pd.DataFrame | None = None) -> str:
    """A heading, some sentences and a table, with every name as text."""
    text = escape("\n".join(lines))
    sentences = f'<pre style="white-space: pre-wrap">{text}</pre>' if text else ""
    rows = "" if table is None else table.to_html(max_rows=12, float_format="{:,.4g}".format, index=False)
    return f"<div><strong>{escape(title.strip('<>'))}</strong>{sentences}{rows}</div>"
