"""The chosen SNPs, and the probability of being a case that they give."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from netage.arrays import Floats
from netage.cohort.columns import problem, warn_of_blanks
from netage.cohort.covariates import Covariate
from netage.cohort.snps.genotypes import Genotypes, GenotypesLike, read_genotypes
from netage.cohort.stored import Array, Findings, Frame
from netage.cohort.tables import TableLike
from netage.errors import examples
from netage.report.rendering import Section

_SHOWN = 30
_MANY, _FLIPPED = 50, 0.3  # people; a difference in allele frequency
_NO_ALLELE = {"", "0", "."}


@dataclass(frozen=True, eq=False, repr=False)
class SnpSelection(Findings):
    """What `select_snps` found.

    Attributes:
        tables: ``snps``, ``genes``, ``sizes``, ``validation`` and ``diagnostics``.
    """

    kind: ClassVar[str] = "snp-selection"

    covariates: tuple[Covariate, ...]
    slopes: Array  # the intercept, and those of the covariates' terms
    rows: int
    cases: int
    notes: tuple[str, ...]
    tables: dict[str, Frame]
    record: dict[str, Any]

    @property
    def selected(self) -> pd.DataFrame:
        """The rows of the table ``snps`` that are in the final set."""
        return self.tables["snps"][self.tables["snps"]["selected"]]

    def predict(self, genotypes: GenotypesLike, *, people: TableLike | None = None) -> "pd.Series[float]":
        """Each person's chance of being a case, in a sample with as many cases as the training one.

        Alleles are matched by their letters, and a missing call counts as the mean. The arguments are as for
        `read_genotypes`.
        """
        chosen = self.selected
        if len(chosen) or not isinstance(genotypes, pd.DataFrame):
            found = read_genotypes(genotypes, snps=self.tables["snps"]["snp"], people=people)
            table, centred = found.people, np.nan_to_num(self._dosages(found) - 2 * chosen[["frequency"]].to_numpy())
        else:
            table, centred = genotypes, np.empty((0, len(genotypes)))
        terms = np.vstack([np.ones(len(table)), *(each.encode(table) for each in self.covariates)])
        return pd.Series(
            expit(self.slopes @ terms + chosen["log_odds"].to_numpy() @ centred), table.index, name="probability"
        )

    @property
    def inputs(self) -> list[Covariate]:
        return list(self.covariates)

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.predict(table).to_frame()

    def _dosages(self, found: Genotypes) -> Floats:
        chosen = self.selected
        places = found.snps.str.casefold().get_indexer(pd.Index(chosen["snp"].str.casefold()))
        if (places < 0).any():
            raise problem(
                found.people,
                f"lacks {(places < 0).sum():,} of the model's SNPs: {examples(chosen['snp'][places < 0])}.",
            )
        dosages = found.dosages(places).astype(float)
        for row, theirs, (snp, *ours, frequency) in zip(
            dosages,
            found.alleles[places],
            chosen[["snp", "allele", "other_allele", "frequency"]].to_numpy(),
            strict=True,
        ):
            called, letters = row[~np.isnan(row)], set(theirs) - _NO_ALLELE
            if len(called) and (bool(letters) != bool(ours[0]) or not letters <= set(ours)):
                given, known = ("/".join(sorted(set(each) - _NO_ALLELE)) or "counts" for each in (theirs, ours))
                raise problem(
                    found.people, f"{snp!r} has {given}, and the model {known}. Check the strand and the coding."
                )
            if letters and (theirs[0] == ours[1] or theirs[1] == ours[0]):
                row[:] = 2 - row
            if len(called) >= _MANY and self._is_flipped(float(np.nanmean(row)) / 2, frequency, len(called), letters):
                raise problem(
                    found.people,
                    f"{snp!r} has a frequency of {np.nanmean(row) / 2:.2f}, and had {frequency:.2f} in training. Check "
                    "which allele is counted.",
                )
        warn_of_blanks(chosen["snp"], np.isnan(dosages))
        return dosages

    def _is_flipped(self, found: float, frequency: float, people: int, letters: set[str]) -> bool:
        """Where letters cannot tell, a frequency that is clearly not training's, and is just the other allele's."""
        error = np.sqrt(frequency * (1 - frequency) / 2 * (1 / people + 1 / self.rows))
        mirrored = abs(found - frequency) > 4 * error and abs(found + frequency - 1) < 2.5 * error
        return bool(abs(found - frequency) > _FLIPPED or (mirrored and letters in (set(), {"A", "T"}, {"C", "G"})))

    def headline(self) -> str:
        chosen, folds = self.selected, self.tables["validation"]
        found = (
            f"SNPs that cross-validation keeps: {len(chosen) or 'none'}. With a posterior probability above one half: "
            f"{(self.tables['snps']['probability'] > 0.5).sum() or 'none'}."
        )
        alone = f", against {folds['covariates_auc'].mean():.3f} for the covariates alone" * bool(self.covariates)
        return f"{found} Held-out AUC is {folds['auc'].mean():.3f}{alone}." if len(folds) else found

    def sections(self) -> list[Section]:
        from netage.cohort import plot
        from netage.plot.catalogue import Entry

        tables, checks = self.tables, self.tables["diagnostics"]
        figures = [
            Entry("", "", "SNPs that are linked share their probability.", partial(plot.snp_probabilities, self)),
            Entry(
                "", "", "The best set is kept, if it beats no SNP by a standard error.", partial(plot.snp_sizes, self)
            ),
        ]
        snps = tables["snps"].head(_SHOWN)[
            ["snp", "gene", "probability", "selected", "allele", "frequency", "log_odds"]
        ]
        return [
            Section(
                "SNPs",
                "The final set is for prediction, and may hold SNPs that are unlikely one by one. Nothing allows for "
                "ancestry unless it is among the covariates.",
                snps.round(3).astype(object).where(snps.notna(), "–"),
                figures,
            ),
            Section(
                "Genes", "The chance that any of a gene's SNPs is in the model.", tables["genes"].head(_SHOWN).round(3)
            ),
            *[
                Section(
                    "Accuracy",
                    "Screening, sampling and the choice of the set were repeated inside each fold.",
                    tables["validation"].round(3),
                )
            ]
            * bool(len(tables["validation"])),
            Section(
                "Inputs",
                f"{self.rows:,} people were used, of whom {self.cases:,} are cases. {' '.join(self.notes)} R-hat is "
                f"at most {checks['r_hat'].max():.3f}, and no probability has a Monte Carlo error above "
                f"{tables['snps']['error'].max():.3f}.",
            ),
        ]

    def __repr__(self) -> str:
        return f"<SnpSelection: {len(self.selected):,} of {len(self.tables['snps']):,} SNPs, {self.rows:,} people>"
