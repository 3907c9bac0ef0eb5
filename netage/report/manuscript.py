"""This run's methods, as a paragraph for a manuscript."""

from collections.abc import Iterator

from netage.report.verdict import listed
from netage.result import Result
from netage.supplements.lists import INDUCED
from netage.validation import OVERLAP_LEVEL
from netage.validation.held_out import FOLDS
from netage.validation.shuffled import SHUFFLES

_CITED = {
    "netwalk": "NetWalk (Komurov, White and Ram 2010)",
    "hotnet2": "HotNet2 (Leiserson et al. 2015)",
}


def methods_paragraph(result: Result) -> str:
    """Only what was done: its parameters, versions and citations."""
    return " ".join([*_study(result), *_analysis(result), *_validation(result)])


def _study(result: Result) -> Iterator[str]:
    versions, counts, study = result.run["versions"], result.run["counts"], result.study
    libraries = listed(f"{name} {versions[name]}" for name in ("numpy", "scipy", "pandas", "numba"))
    yield (
        f"Age-specific subnetworks were inferred with netage {versions['netage']} (Python {versions['python']}; "
        f"{libraries}), following Newaz and Milenković."
    )
    yield f"The largest connected component of the network had {counts['genes']:,} genes and {counts['edges']:,} edges."
    ages, donors = study.samples["age"], study.samples.get("donor")
    how = (
        "one for each visit"
        if study.donors is not None
        else "one for each age"
        if study.options["grouping"] == "age"
        else "all of about equal size"
    )
    yield (
        f"Expression of {counts['measured genes']:,} of these genes in {counts['samples']:,} samples"
        + ("" if donors is None else f" from {donors.nunique():,} donors")
        + f", aged {ages.min():g} to {ages.max():g}, was averaged in {counts['groups']:,} groups, {how}."
    )
    yield from (
        note.removesuffix(" --scale overrides this.")
        for note in study.expression.notes
        if ":" not in note.partition(" ")[0]
    )


def _inference(result: Result) -> Iterator[str]:
    settings, options = result.parameters, result.study.options
    rule = f"above the {options['detection_quantile']:g} quantile" if result.study.expression.detected is None else ""
    yield f"A gene was active in a group if most of its measurements there were {rule or 'called detected'}."
    if INDUCED in settings.methods:
        yield "The induced subnetwork of a group kept the edges between active genes."
    for family, cited in _CITED.items():
        variants = [
            f"of {'all measured' if method.endswith('-star') else 'active'} genes ({method}, restart {restart:g})"
            for method, restart in settings.restart.items()
            if method.removesuffix("-star") == family
        ]
        if variants:
            yield f"{cited} propagated the expression {listed(variants)}."
    if settings.restart:
        yield f"Each gave {settings.thresholds:,} nested subnetworks, over which centralities were also averaged."


def _analysis(result: Result) -> Iterator[str]:
    settings, study, shuffles = result.parameters, result.study, result.shuffles
    yield from _inference(result)
    names = [
        name.replace("_", " ") + " (Milenković and Pržulj 2008)" * (name == "graphlet_degree")
        for name in settings.centralities
    ]
    transform = study.options["age_transform"]
    age = f"the {transform} of age" if transform else "age"
    within = " within donor" * (study.donors is not None)
    yield (
        f"Each gene's {listed(names)} {'was' if len(names) == 1 else 'were'} correlated (Pearson) with {age}, and "
        f"tested against {'all ' * shuffles.exact}{shuffles.total:,} permutations of the ages{within} "
        f"(seed {settings.seed})."
    )
    yield (
        f"A gene was predicted if any centrality had q < {settings.level:g} (Benjamini and Hochberg 1995), and called "
        "specific if that held once the centrality's mean over all genes was regressed out."
    )


def _validation(result: Result) -> Iterator[str]:
    added = result.supplements
    if result.truth:
        yield (
            f"Overlap with {listed(result.truth)} was tested by hypergeometric laws within strata of degree and of "
            f"being measured, and against {SHUFFLES:,} shuffles of the ages; thresholds picked by a gene set were also "
            f"scored on {FOLDS} held-out folds. An overlap had to pass each test at {OVERLAP_LEVEL:g}."
        )
    if "enrichment" in added:
        how = ", propagated to their ancestors," * bool(added["enrichment"].record["inputs"]["ontology"])
        yield f"GO terms{how} were tested within the same strata, among the network's annotated genes."
    if "topology" in added:
        yield "Global topology was compared by graphlet degree distribution agreement (Pržulj 2007)."
    controls = {
        "shuffling": "{shuffles:,} shuffles of the ages",
        "rewiring": "{rewirings:,} rewirings of {method}",
        "stability": "{halves:,} half-samples",
    }
    if done := [
        words.format_map(added[name].record["parameters"]) for name, words in controls.items() if name in added
    ]:
        yield f"The analysis was repeated on {listed(done)}."
