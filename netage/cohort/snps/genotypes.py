"""Genotypes from PLINK's files or from a table, as counts of one allele."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netage.arrays import Floats, Ints
from netage.cohort import columns
from netage.cohort.columns import SOURCE, Names, problem, refuse_rows
from netage.cohort.tables import TableLike, read_cohort
from netage.errors import InputError, examples
from netage.extras import require
from netage.io.cells import as_name, column_key
from netage.io.files import File, FilePath, as_path

GenotypesLike: TypeAlias = "Genotypes | TableLike"
NO_CALL = -127  # as bed-reader has it
MAX_CALLS = 4 * 10**9
_PLINK = ".bed", ".bim", ".fam"
_IDENTIFIERS = "id", "iid", "sample", "sampleid", "subject"
_SNP_NAME = re.compile(r"(?i)(rs|snp|exm|kgp|ax-)_?\d+.*|(chr)?\w{1,2}:\d+.*")
_PAIR = re.compile(r"([ACGTBID])[/|_ :]?([ACGTBID])")
_COUNTED = re.compile(r"([01])[/|]([01])|[012](\.0)?")
_NO_CALLS = re.compile(r"[N.?-][/|_ :]?[N.?-]|-[19]?|\?|NC")
_ZEROS = re.compile(r"0([/|_ :]?0)?")
_PLINK_STATUS = {"1": 0.0, "2": 1.0, "0": np.nan, "-9": np.nan}


@dataclass(frozen=True, eq=False, repr=False)
class Genotypes:
    """`read_genotypes` makes one.

    Attributes:
        counts: SNPs × people: the copies of each SNP's first allele, or −127 for no call.
        alleles: SNPs × 2, the counted one first. They are empty where only counts were given.
        people: The table's other columns. From PLINK, ``id``, ``sex`` and ``case``.
    """

    snps: "pd.Index[str]"
    counts: Ints
    alleles: Any
    people: pd.DataFrame

    def dosages(self, snps: Any, people: Any = slice(None)) -> Floats:
        found = self.counts[snps][:, people]
        return np.where(found == NO_CALL, np.float32("nan"), found)

    def __repr__(self) -> str:
        return f"<Genotypes: {len(self.snps):,} SNPs, {len(self.people):,} people>"


def read_genotypes(source: GenotypesLike, *, snps: Names = (), people: TableLike | None = None) -> Genotypes:
    """Read PLINK's ``.bed``, ``.bim`` and ``.fam``, or a table with a row for each person and a column for each SNP.

    Args:
        source: Any of the three files or their common stem; or a table of 0, 1 and 2, or of pairs such as ``AG``,
            ``A/G`` and ``0/1``.
        snps: Further columns that are SNPs, beside those named like ``rs123`` or ``1:12345``.
        people: A table of outcomes and covariates. It is joined by the column that holds the people's identifiers.
    """
    if isinstance(source, Genotypes):
        found = source
    elif isinstance(source, pd.DataFrame):
        found = _from_table(source, snps)
    elif is_plink(source):
        found = _from_plink(re.sub(r"\.(bed|bim|fam)$", "", str(as_path(source))))
    else:
        found = _from_table(read_cohort(source, text=_IDENTIFIERS), snps)
    if len(repeated := found.snps[found.snps.str.casefold().duplicated()]):
        raise problem(found.people, f"the SNP {examples(repeated)} stands twice. Rename or remove one.")
    return (
        found if people is None else Genotypes(found.snps, found.counts, found.alleles, _joined(found.people, people))
    )


def is_plink(source: FilePath) -> bool:
    """Whether this is one of PLINK's three files, or their stem."""
    path = as_path(source)
    return path.suffix in _PLINK or (not path.exists() and as_path(f"{path}.bed").exists())


def _from_plink(stem: str) -> Genotypes:
    require("Reading PLINK's files", "bed_reader")
    from bed_reader import open_bed

    files = [File(stem + extension) for extension in _PLINK]
    if 4 * files[0].size > MAX_CALLS:
        raise InputError(f"{files[0].source}: is over the limit of {MAX_CALLS:,} calls. Extract some SNPs with PLINK.")
    try:
        with open_bed(files[0].path, fam_location=files[2].path, bim_location=files[1].path) as bed:
            counts, snps, alleles = bed.read(dtype="int8").T, bed.sid, np.column_stack([bed.allele_1, bed.allele_2])
            people = pd.DataFrame({"id": bed.iid, "sex": pd.Series(bed.sex).map({1: "male", 2: "female"})})
            status = pd.Series(bed.pheno, dtype=object)
    except (ValueError, IndexError, OSError) as error:
        raise InputError(f"{stem}: its .bed, .bim and .fam are damaged, or do not belong together ({error}).") from None
    # PLINK's own coding is 1 for a control and 2 for a case. With no 2 at all, it could be 0 and 1.
    people["case"] = status.map(_PLINK_STATUS) if set(status) <= set(_PLINK_STATUS) and "2" in set(status) else status
    people.attrs = {SOURCE: files[0].source.name, "sha256": files[0].source.sha256}
    return Genotypes(pd.Index(snps, dtype=object), counts, np.char.upper(alleles).astype(object), people)


def _from_table(table: pd.DataFrame, listed: Names) -> Genotypes:
    names, known = (
        [str(name) for name in table.columns],
        {name.casefold() for name in columns.listed(listed)},
    )
    is_snp = np.array([name.casefold() in known or bool(_SNP_NAME.fullmatch(name)) for name in names])
    if not is_snp.any():
        raise problem(table, f"no column is named like a SNP, or is in the map. It has {examples(names, 6)}.")
    parsed = [_counted(table, str(name), column) for name, column in table.loc[:, is_snp].items()]
    counts, alleles = np.array([each[0] for each in parsed], np.int8), np.array([each[1] for each in parsed], object)
    return Genotypes(pd.Index(names, dtype=object)[is_snp], counts, alleles, table.loc[:, ~is_snp])


def like_genotypes(people: pd.DataFrame) -> list[str]:
    """The other columns that could be SNPs under a name of some other kind."""

    def is_like(name: str, column: "pd.Series[Any]") -> bool:
        calls = {as_name(each).upper() for each in column.dropna().unique()[:8]}
        return bool(re.search(r"\d", name)) and (
            calls == set("012") or (len(calls) > 1 and all(map(_PAIR.fullmatch, calls)))
        )

    return [str(name) for name, column in people.items() if is_like(str(name), column)]


def _counted(table: pd.DataFrame, name: str, column: "pd.Series[Any]") -> tuple[Ints, Sequence[str]]:
    codes, distinct = pd.factorize(column.to_numpy())
    calls = [as_name(each).upper() for each in distinct]
    pairs = [_PAIR.fullmatch(call) for call in calls]
    # Among letters, 0/0 is PLINK's mark for no call. Among numbers it is a genotype, as in VCF.
    calls = [
        "" if columns.is_gap(call) or _NO_CALLS.fullmatch(call) or (any(pairs) and _ZEROS.fullmatch(call)) else call
        for call in calls
    ]
    alleles = sorted({allele for pair in pairs if pair for allele in pair.groups()})
    if len(alleles) > 2:
        raise problem(table, f"{name!r} has the alleles {examples(alleles, 4)}, where a SNP has two.")
    understood = [
        not call or bool(pair if alleles else _COUNTED.fullmatch(call)) for call, pair in zip(calls, pairs, strict=True)
    ]
    refuse_rows(
        table,
        ~np.array([*understood, True])[codes],
        name,
        column.to_numpy(),
        ". A genotype is 0, 1 or 2, or a pair such as AG.",
    )
    counts = [
        NO_CALL if not call else call.count(alleles[0]) if alleles else sum(map(int, re.split("[/|.]", call)))
        for call in calls
    ]
    return np.array([*counts, NO_CALL], np.int8)[codes], [*alleles, "", ""][:2]


def _joined(own: pd.DataFrame, given: TableLike) -> pd.DataFrame:
    """The given table's columns replace any of the same name."""
    table = given if isinstance(given, pd.DataFrame) else read_cohort(given, text=_IDENTIFIERS)
    keys = [next((name for name in each.columns if column_key(name) in _IDENTIFIERS), None) for each in (own, table)]
    if None in keys:
        raise problem(
            table if keys[0] else own, "has no column called id, iid, sample or subject to join the people by."
        )
    wanted, listed = (pd.Index(each[key].map(as_name)) for each, key in zip((own, table), keys, strict=True))
    for each, names in ((own, wanted), (table, listed)):
        if names.has_duplicates:
            raise problem(each, f"the person {examples(names[names.duplicated()])} stands twice.")
    if not wanted.isin(listed).any():
        raise problem(table, f"lists {examples(listed)}, and none of the genotypes' {examples(wanted)}.")
    rows = table.set_axis(listed).reindex(wanted).set_axis(own.index).drop(columns=[keys[1]])
    taken = set(map(column_key, rows.columns))
    joined = pd.concat([own.drop(columns=[name for name in own.columns if column_key(name) in taken]), rows], axis=1)
    joined.attrs = {SOURCE: f"{own.attrs.get(SOURCE, 'the genotypes')} + {table.attrs.get(SOURCE, 'the people')}"}
    return joined
