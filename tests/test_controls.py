import numpy as np
import pandas as pd
import pytest
from scipy import stats

import netage
from netage.controls import rewiring, stability
from netage.propagation.methods import find_methods
from netage.seeds import generator

QUICK = {"thresholds": 10, "permutations": 20_000}


def predicted(tables, ages):
    """From each snapshot's centralities, by the public trend test."""
    series = {name: pd.concat([table[name] for table in tables], axis=1) for name in netage.CENTRALITIES}
    return pd.DataFrame(
        {name: netage.trend_test(rows, ages, permutations=20_000)["q"] < 0.01 for name, rows in series.items()}
    )


def test_shuffled_ages_give_next_to_nothing_beside_planted_genes(planted):
    _, result = planted
    found = netage.shuffling_control(result, shuffles=30)
    row = found.overview.query("method == 'netwalk-star' and subnetwork == 'pooled' and count == 'predicted'").iloc[0]
    assert (row["observed"], row["empirical_p"]) == (len(result.genes("netwalk-star")), 1 / 31)
    assert row["fdr"] < 0.02
    assert len(found.draws) == 30 * len(result.reported)


def test_each_shuffle_is_the_whole_test_with_the_snapshots_reordered(planted):
    """A lax level makes the counts large enough to compare."""
    study = planted[1].study
    result = netage.analyze(study, methods="netwalk-star", centralities="degree", level=0.7, **QUICK)
    found = netage.shuffling_control(result, shuffles=20)
    orderings = generator(0, "ages").permuted(np.tile(np.arange(24), (20, 1)), axis=1)
    values = result.centrality("degree", "netwalk-star").to_numpy()
    tests = (netage.trend_test(values[:, order], study.ages, permutations=20_000, level=0.7) for order in orderings)
    counts = [(test["q"] < 0.7).sum() for test in tests]
    assert found.draws["predicted"].tolist() == counts
    assert found.overview.loc[0, "fdr"] == pytest.approx(np.mean(counts) / len(result.predictions))
    assert max(counts) > 10


def test_rewiring_keeps_trends_in_degree_only_if_it_keeps_degrees(planted):
    _, result = planted
    found = netage.rewiring_control(result, threshold=6, rewirings=8)
    real = predicted(
        [netage.centralities(snapshot) for snapshot in result.sweeps["netwalk-star"][6]], result.study.ages
    )
    overview = found.overview.set_index(["rewiring", "count"])
    uniform, degree = (found.draws[found.draws["rewiring"] == kind] for kind in ("uniform", "degree"))
    assert overview.loc[("uniform", "predicted"), "observed"] == real.any(axis=1).sum()
    assert set(degree["by_degree"]) == {real["degree"].sum()}
    assert uniform["by_degree"].max() < real["degree"].sum()
    z = (real.any(axis=1).sum() - uniform["predicted"].mean()) / uniform["predicted"].std()
    row = overview.loc["uniform", "predicted"]
    assert row[["z", "normal_p", "empirical_p"]].tolist() == pytest.approx([z, stats.norm.sf(z), 1 / 9])
    assert np.isnan(overview.loc[("degree", "by_degree"), "z"])

    random, drawn = generator(0, "rewiring", "uniform", 3), []
    for snapshot in result.sweeps["netwalk-star"][6]:
        drawn.append(
            netage.centralities(netage.Network(snapshot.genes, rewiring.random_edges("er", snapshot.pairs, random)))
        )
    assert uniform["predicted"].iloc[3] == predicted(drawn, result.study.ages).any(axis=1).sum()
    again = netage.rewiring_control(result, threshold=6, kinds="uniform", rewirings=8, jobs=1)
    pd.testing.assert_frame_equal(again.draws, uniform)


@pytest.fixture(scope="module")
def with_donors():
    simulation = netage.simulate(genes=200, replicates=4, effect=3)
    samples = simulation.expression.samples.assign(donor=[f"D{number // 2}" for number in range(96)])
    study = netage.Study(simulation.network, netage.read_expression(simulation.expression.values, samples))
    return simulation, netage.analyze(study, methods="netwalk-star", truth={"known": simulation.truth}, **QUICK)


def test_halves_share_no_donor_and_span_the_ages(with_donors):
    study = with_donors[1].study
    first, second = (study.samples.loc[half] for half in stability.split_donors(study, 0, 0))
    assert not set(first["donor"]) & set(second["donor"])
    assert first["age"].tolist() == second["age"].tolist()
    assert len(first) == 48
    assert set(first.index) != set(stability.split_donors(study, 0, 1)[0])


def test_stability_equals_running_the_analysis_on_each_half(with_donors):
    simulation, result = with_donors
    found, values, samples = (
        netage.stability_control(result, halves=4),
        simulation.expression.values,
        result.study.samples,
    )
    reruns = []
    for pair in range(2):
        for half in stability.split_donors(result.study, 0, pair):
            expression = netage.read_expression(values[half], samples.loc[half, ["age", "donor"]])
            reruns.append(netage.analyze(netage.Study(simulation.network, expression), methods="netwalk-star", **QUICK))
    assert len(result.reported) == 2
    for (method, subnetwork), rows in found.genes.groupby(["method", "subnetwork"]):
        lists = [set(rerun.genes(method, subnetwork)) for rerun in reruns]
        assert rows["gene"].tolist() == result.genes(method, subnetwork)
        assert rows["stability"].tolist() == [np.mean([gene in genes for genes in lists]) for gene in rows["gene"]]
        halves = found.halves[found.halves["subnetwork"] == subnetwork]
        assert halves["of_union"].iloc[3] == len(lists[2] & lists[3]) / len(lists[2] | lists[3])
    pooled = found.genes.query("subnetwork == 'pooled'")
    by_kind = pooled.groupby(pooled["gene"].isin(simulation.planted))["stability"].mean()
    assert by_kind[True] > 0.9 > by_kind[False]


def test_a_step_pools_every_so_many_thresholds(planted):
    _, result = planted
    found = dict(stability._centralities(result, result.study, *find_methods("netwalk-star").values(), 4))
    sweep = result.sweeps["netwalk-star"]
    wanted = np.mean([[netage.centralities(snapshot).T for snapshot in sweep[k]] for k in (4, 8)], axis=0)
    np.testing.assert_allclose(found.pop(("netwalk-star", "pooled")), wanted)
    assert found
    for key, values in found.items():
        np.testing.assert_array_equal(values, result.reported[key])


@pytest.mark.parametrize(
    ("control", "options", "message"),
    [
        (netage.stability_control, {"halves": 3}, "must be even"),
        (netage.stability_control, {"methods": "hotnet2"}, "Unknown method 'hotnet2'"),
        (netage.rewiring_control, {"threshold": 11}, "from 1 to 10"),
        (netage.rewiring_control, {"kinds": "wild"}, "uniform, degree"),
        (netage.shuffling_control, {"shuffles": 0}, "shuffles must be"),
    ],
)
def test_bad_options_are_named(planted, control, options, message):
    with pytest.raises(netage.InputError, match=message):
        control(planted[1], **options)


def test_too_few_donors_for_halves_are_refused():
    result = netage.analyze(netage.simulate(genes=40, ages=range(7)).study(), methods="induced")
    with pytest.raises(netage.InputError, match="Half of this study's 7"):
        netage.stability_control(result)
