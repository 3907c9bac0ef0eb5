"""Optional progress bars, on standard error."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import TypeVar

from rich.console import Console
from rich.progress import track as rich_track

Item = TypeVar("Item")


def track(items: Iterable[Item], total: int, label: str, *, show: bool) -> Iterator[Item]:
    """Give the items, under a bar if `show` is set. In a log file, a bar is one line once it is done."""
    if not show:
        return iter(items)
    console = Console(stderr=True, force_jupyter=None if find_spec("ipywidgets") else False)  # its bar needs them
    return iter(rich_track(items, f"{label:<28}", total, console=console, refresh_per_second=2))
