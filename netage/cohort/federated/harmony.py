"""Checking that the sites have the same columns, codings, units and images, before any work."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from netage.cohort.clocks.brain import OTHER_UNITS
from netage.cohort.federated.federation import Federation
from netage.errors import InputError, examples

Terms = list[tuple[str, list[str]]]  # each column with its categories, if it has any

_IF_TRUE = " If it truly differs so much, say so: --may-differ."


class Survey(NamedTuple):
    """What each site said of its columns and of its images."""

    columns: dict[str, dict[str, Any]]
    images: dict[str, Any]
    may_differ: list[str]
    events: dict[str, list[str]]

    @classmethod
    def of(
        cls,
        federation: Federation,
        names: Iterable[str],
        categorical: Iterable[str],
        may_differ: list[str],
        image: str | None = None,
        events: Iterable[str] = (),
    ) -> "Survey":
        found = federation.ask(
            "describe",
            names=list(dict.fromkeys(names)),
            categorical=list(categorical),
            image=image,
            events=list(events),
        )
        return cls(
            {site: each["columns"] for site, each in found.items()},
            {site: each["images"] for site, each in found.items()},
            may_differ,
            {site: each["has"] for site, each in found.items()},
        )

    def following(self, event: str, time: str) -> list[str]:
        """The sites that follow people for this event."""
        sites = [site for site, own in self.events.items() if event in own]
        if not sites:
            raise InputError(f"No site has the column {event!r}.")
        self._replace(columns={site: self.columns[site] for site in sites}).typical([time])
        return sites

    def terms(self, names: Sequence[str]) -> Terms:
        """Of columns that every site must have, and in the same form."""
        for site, own in self.columns.items():
            if absent := [name for name in names if name not in own]:
                raise InputError(f"The site {site} has no column {examples(absent, 6)}.")
        return [(name, self._levels(name)) for name in names]

    def _levels(self, name: str) -> list[str]:
        levels = {site: own[name].get("levels", []) for site, own in self.columns.items()}
        merged = sorted({level for own in levels.values() for level in own})
        mixed = merged and not all(levels.values())
        codes = {site: own[name].get("levels") or own[name].get("codes", []) for site, own in self.columns.items()}
        # A site may lack a category, but then another has them all.
        fullest = max(map(len, codes.values()))
        odd = 1 < fullest < len({code for own in codes.values() for code in own})
        if mixed or (odd and name not in self.may_differ):
            raise InputError(
                f"{name!r} is coded differently at the sites: "
                f"{_by_site({site: own or 'numbers' for site, own in codes.items()})}.{'' if mixed else _IF_TRUE}"
            )
        if not merged and name not in self.may_differ:
            alike(name, self._sizes(name), _IF_TRUE)
        return merged

    def _sizes(self, name: str) -> dict[str, float]:
        return {site: own[name]["typical"] for site, own in self.columns.items()}

    def typical(self, names: Iterable[str]) -> dict[str, float]:
        """The sizes of columns of numbers, which must be alike at all sites."""
        found = {}
        for name, levels in self.terms(list(names)):
            if levels:
                raise InputError(f"{name!r} holds text, where numbers are needed.")
            found[name] = float(np.median(list(self._sizes(name).values())))
        return found

    def usual_image(self, column: str) -> dict[str, Any]:
        if absent := [site for site, own in self.images.items() if own is None]:
            raise InputError(f"The site {absent[0]} has no column {column!r}. Without images, give regional volumes.")
        grids = {site: own["grid"] for site, own in self.images.items()}
        if any(grid != next(iter(grids.values())) for grid in grids.values()):
            raise InputError(f"The sites' images differ: {_by_site(grids)}. Register all to one template.")
        return {
            "grid": next(iter(grids.values())),
            "intensity": alike("The images' intensity", {site: own["intensity"] for site, own in self.images.items()}),
        }


def alike(name: str, typical: Mapping[str, float], advice: str = "") -> float:
    """The middle one of the sites' typical values, unless they look like different units."""
    if max(typical.values()) > OTHER_UNITS * min(typical.values()) > 0:
        raise InputError(f"{name} seems to be in different units. It is typically {_by_site(typical)}.{advice}")
    return float(np.median(list(typical.values())))


def term_names(terms: Terms) -> list[str]:
    return [f"{name}={level}" if levels else name for name, levels in terms for level in levels[1:] or [name]]


def _by_site(values: Mapping[str, Any]) -> str:
    return "; ".join(f"{value} at {site}" for site, value in values.items())
