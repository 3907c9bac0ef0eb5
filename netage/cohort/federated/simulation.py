"""Three simulated sites, with made-up metabolomic scores, so that the study can be tried without any data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Floats
from netage.errors import whole_number
from netage.extras import require
from netage.io.files import FilePath, as_path
from netage.result.writing import replacing
from netage.seeds import generator

_AGES = {"north": (45, 90), "south": (40, 75), "east": (50, 80)}
_VOLUMES, _METABOLITES, _YEARS = 12, 8, 12


@dataclass(frozen=True, eq=False)
class SiteSimulation:
    """The `tables` by site, and the `options` of `federated_study` that fit them. Their coefficients are made up."""

    tables: dict[str, pd.DataFrame]
    options: dict[str, Any]


def simulate_sites(
    *, people: int = 900, images: FilePath | None = None, side: int = 12, seed: int = 0
) -> SiteSimulation:
    """Each person's brain and blood are older or younger than they are, and both raise their risk of death.

    A year of the brain's gap raises the log hazard by 0.05, and one of the blood's by 0.03. Only the brain's bears on
    dementia, which the site ``south`` does not follow.

    Args:
        people: At each site.
        images: A new folder for grey-matter maps, of `side` voxels each way, whose cortex thins with the brain's age.
    """
    people, names = whole_number("people", people, 30, 10**6), [f"metabolite{number}" for number in range(_METABOLITES)]
    loadings, tables = np.linspace(0.5, 1.5, _VOLUMES), {}
    for site, (youngest, oldest) in _AGES.items():
        random = generator(seed, "site", site)
        age, sex, shared = (
            random.uniform(youngest, oldest, people),
            random.integers(2, size=people),
            random.normal(0, 2, people),
        )
        brain, blood = age + shared + random.normal(0, 4, people), age + shared + random.normal(0, 6, people)
        table = pd.DataFrame(
            {"id": [f"{site}-{row}" for row in range(people)], "age": age, "sex": np.where(sex, "male", "female")}
        )
        table = table.assign(
            diabetes=random.random(people) < 0.25, lag=random.normal(0, 2, people), bmi=random.normal(27, 4, people)
        )
        table["education"] = random.choice(["low", "middle", "high"], people)
        noise = random.normal(0, 9, (people, _VOLUMES))
        table[[f"volume{number}" for number in range(_VOLUMES)]] = (
            300 + 12 * sex[:, None] - np.outer(brain, loadings) + noise
        )
        table[names] = 2 + 0.01 * (blood[:, None] - 65) + random.normal(0, 0.06, (people, _METABOLITES))
        risks = {"dead": 0.03 * (blood - age) + 0.05 * (brain - age), "dementia": 0.08 * (brain - age) - 0.5}
        for event in list(risks)[: 1 if site == "south" else 2]:
            time = random.exponential(40 * np.exp(-0.08 * (age - 65) - risks[event]))
            table = table.assign(**{event: time < _YEARS, f"{event}_years": np.minimum(time, _YEARS)})
        tables[site] = table.assign(image=_images(images, table["id"], brain, side, random)) if images else table
    reference = {"mean": 2.0, "sd": 0.15, "log_mean": np.log(2), "log_sd": 0.075}
    weights = pd.DataFrame(
        [
            {"term": "(Intercept)", "coef": 65},
            *({"term": name, "coef": 15 / _METABOLITES, **reference} for name in names),
        ]
    )
    options: dict[str, Any] = (
        {"image": "image"} if images else {"volumes": [f"volume{number}" for number in range(_VOLUMES)]}
    )
    options |= {"metaboage": weights, "metabohealth": pd.DataFrame({"abbreviation": names[:4], "beta_value": 0.25})}
    options |= {"covariates": ["diabetes", "lag"], "further_covariates": ["bmi", "education"], "hold_out": "east"}
    return SiteSimulation(tables, options | {"events": {event: f"{event}_years" for event in ("dead", "dementia")}})


def _images(
    folder: FilePath, names: "pd.Series[str]", ages: Floats, side: int, random: np.random.Generator
) -> list[str]:
    require("Writing images", "nibabel")
    import nibabel

    side, paths = whole_number("side", side, 8, 256), [as_path(folder).resolve() / f"{name}.nii" for name in names]
    radius = np.linalg.norm(np.indices((side,) * 3) / (side - 1) * 2 - 1, axis=0)
    for path, age in zip(paths, ages, strict=True):
        cortex = np.exp(-(((radius - 0.7) / np.clip(0.45 - 0.0035 * age, 0.05, None)) ** 2))
        image = nibabel.Nifti1Image((cortex + random.normal(0, 0.05, radius.shape)).astype(np.float32), np.eye(4))
        with replacing(path, overwrite=False) as aside:
            nibabel.save(image, aside)
    return list(map(str, paths))
