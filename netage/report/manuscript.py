"""This run's methods, as a paragraph for a manuscript."""

from collections.abc import Iterator

from netage.centrality import spoken
from netage.propagation.methods import INDUCED
from netage.report.verdict import listed
from netage.result import Result
from netage.validation import OVERLAP_LEVEL
from netage.validation.held_out import FOLDS
from netage.validation.shuffled import SHUFFLES

_CITED = {
    "netwalk": "NetWalk (Komurov, White and Ram 2010)",
    "hotnet2": "HotNet2 (Leiserson et al. 2015)",
}
_RIVALS = {
    "random-walk": "a random walk with restart {:g}",
    "heat-diffusion": "heat diffusion",
    "product": "the product of two genes' expression",
}


def methods_paragraph(result: Result) -> str:
    """Only what was done: its parameters, versions and citations."""
    return " ".join([*_study(result), *_analysis(result), *_validation(result)])


def _study(result: Result) -> Iterator[str]:
    versions, counts, study = result.run["versions"], result.run["counts"], result.study
    libraries = listed(f"{name} {versions[name]}" for name in ("numpy", "scipy", "pandas", "numba"))
    yield (
        f"Age-specific subnetworks were inferred with netage {versions['netage']} (Python {versions['python']}; "
        f"{libraries}), following Newaz and Milenković (2018)."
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
    # A note that begins with its file's name is advice, not a record of what was done.
    advice = f"{study.expression.source}:", f"{study.expression.samples_source}:"
    done = (note for note in study.expression.notes if not note.startswith(advice))
    yield from (note.removesuffix(" --scale overrides this.") for note in done)
    if study.ids:
        yield "Identifiers were mapped to gene symbols."
    if study.orthologs:
        yield "Genes of another species were mapped by one-to-one orthology."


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
    if others := [method for method in settings.methods if method.removesuffix("-star") not in (INDUCED, *_CITED)]:
        described = (
            f"{_RIVALS[method].format(settings.restart.get(method))} ({method})" if method in _RIVALS else method
            for method in others
        )
        yield f"Subnetworks were inferred by {listed(described)}."
    if settings.thresholds > 1:
        yield f"Propagation gave {settings.thresholds:,} nested subnetworks, over which centralities were averaged."


def _analysis(result: Result) -> Iterator[str]:
    settings, study, shuffles = result.parameters, result.study, result.shuffles
    yield from _inference(result)
    names = [
        spoken(name) + " (Milenković and Pržulj 2008)" * (name == "graphlet_degree") for name in settings.centralities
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
    controls = result.parameters.negative_controls
    if result.truth:
        sets = listed(f"{name} (a negative control)" if name in controls else name for name in result.truth)
        yield (
            f"Overlap with {sets} was tested by hypergeometric laws within strata of degree and of being measured, and "
            f"against {SHUFFLES:,} shuffles of the ages, and had to pass each test at {OVERLAP_LEVEL:g}."
        )
    if result.overlaps["picked"].any():
        yield (
            "The threshold with the most significant plain overlap with a gene set was reported as well, and had also "
            f"to pass a test on {FOLDS} held-out folds of that set."
        )
    if "enrichment" in added:
        how = ", propagated to their ancestors in the ontology that was given," * bool(
            added["enrichment"].record["inputs"]["ontology"]
        )
        yield f"GO terms{how} were tested within the same strata, among the network's annotated genes."
    if "topology" in added:
        yield "Global topology was compared by graphlet degree distribution agreement (Pržulj 2007)."
    repeats = {
        "shuffling": "{shuffles:,} shuffles of the ages",
        "rewiring": "{rewirings:,} rewirings of {method}",
        "stability": "{halves:,} half-samples",
    }
    if done := [words.format_map(added[name].record["parameters"]) for name, words in repeats.items() if name in added]:
        yield f"The analysis was repeated on {listed(done)}."
