"""Finding metabolites in a table from Nightingale Health, under their older names or their newer ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.cohort import columns
from netage.cohort.columns import problem, refuse_rows
from netage.errors import examples
from netage.io.cells import column_key

# Where the two differ in more than letter case and punctuation.
_NEWER = {
    **{"acace": "Acetoacetate", "ace": "Acetate", "alb": "Albumin", "cit": "Citrate", "crea": "Creatinine"},
    **{"glc": "Glucose", "lac": "Lactate", "gp": "GlycA", "unsatdeg": "Unsaturation", "totfa": "Total_FA"},
    **{"faw3": "Omega_3", "faw6": "Omega_6", "faw3_fa": "Omega_3_pct", "faw6_fa": "Omega_6_pct"},
    **{f"{kind.lower()}_fa": f"{kind}_pct" for kind in ("MUFA", "PUFA", "SFA")},
    **{f"{kind.lower()}_d": f"{kind}_size" for kind in ("HDL", "LDL", "VLDL")},
    **{"serum_c": "Total_C", "serum_tg": "Total_TG", "pc": "Phosphatidylc", "sm": "Sphingomyelins"},
    **{"totcho": "Cholines", "totpg": "Phosphoglyc"},
}


def _key(name: str) -> str:
    return column_key(name.replace("%", "pct"))  # or MUFA % would pass for MUFA


def headings(table: pd.DataFrame, names: Iterable[str]) -> dict[str, str | None]:
    """The column of each metabolite, which is given by its older name; None if there is none."""
    own, found = [str(heading) for heading in table.columns], {}
    for name in names:
        fitting = [heading for heading in own if _key(heading) in (_key(name), _key(_NEWER.get(name, name)))]
        if len(fitting) > 1:
            raise problem(table, f"{examples(fitting)} are the same metabolite. Keep one.")
        found[name] = next(iter(fitting), None)
    return found


def metabolites(table: pd.DataFrame, names: Iterable[str]) -> tuple[Floats, list[str]]:
    """People × metabolites, and the headings that they have here."""
    found = headings(table, names)
    values = {name: columns.numbers(table, heading) for name, heading in found.items() if heading}
    if absent := [name for name in found if name not in values or np.isnan(values[name]).all()]:
        raise problem(
            table,
            f"lacks {len(absent)} of the score's {len(found)} metabolites: {examples(absent, 8)}. The weights cancel "
            "each other, so none can be left out or imputed.",
        )
    for name, column in values.items():
        refuse_rows(table, column < 0, str(found[name]), column, ". Give the concentrations as they were measured.")
    return np.column_stack(list(values.values())), list(map(str, found.values()))
