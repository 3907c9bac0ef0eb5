import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netage

CHAIN = [("A", "B"), ("B", "C"), ("C", "D")]


def flat_study(samples, **options):
    samples = pd.DataFrame(samples)
    values = pd.DataFrame(np.arange(4.0 * len(samples)).reshape(4, -1) % 7 + 1, list("ABCD"), samples["sample"])
    return netage.Study(CHAIN, netage.read_expression(values, samples), **options)


def test_activity_and_scores_by_hand():
    # The 0.25 quantile of the twelve values is 2.75. X is outside the network and D is not measured.
    values = pd.DataFrame([[8, 6, 9], [2, 5, 7], [4, 4, 1], [3, 2, 3]], list("ABCX"), ["s1", "s2", "s3"])
    study = netage.Study(CHAIN, netage.read_expression(values, {"s1": 30, "s2": 30, "s3": 60}), grouping="age")
    assert study.groups == [["s1", "s2"], ["s3"]]
    assert study.measured.tolist() == [True, True, True, False]
    assert study.active.to_dict("list") == {30: [True, False, True, False], 60: [True, True, False, False]}
    assert study.scores(star=False).to_dict("list") == {30: [7, 3, 4, 3], 60: [9, 7, 1, 1]}
    assert study.scores(star=True).to_dict("list") == {30: [7, 3.5, 4, 3], 60: [9, 7, 1, 1]}
    assert study.counts()["expression genes outside the network"] == 1


def test_probes_are_averaged_and_missing_values_left_out():
    values = pd.DataFrame([[8, 6], [4, np.nan], [np.nan, 5], [2, 3]], list("AABC"), ["s1", "s2"])
    study = netage.Study(CHAIN, netage.read_expression(values, {"s1": 30, "s2": 60}))
    assert study.scores().to_dict("list") == {30: [6, 5, 2, 2], 60: [6, 5, 3, 3]}


@pytest.mark.parametrize("detection", [[["P"], ["M"], ["a"]], [[0.01], [0.04], [0.9]]], ids=["calls", "p-values"])
def test_detection_replaces_the_quantile(detection):
    values, calls = (pd.DataFrame(cells, list("ABC"), ["s"]) for cells in ([[1], [9], [7]], detection))
    study = netage.Study(CHAIN, netage.read_expression(values, {"s": 30}, detection=calls.iloc[::-1]))
    assert study.active[30].tolist() == [True, False, False, False]
    assert study.scores(star=False)[30].tolist() == [1, 8, 8, 8]


def test_the_fill_is_the_lowest_mean_when_every_gene_is_active():
    values, calls = pd.DataFrame({"s": [5, 9, 7]}, list("ABC")), pd.DataFrame({"s": "P"}, list("ABC"))
    assert netage.Study(CHAIN, netage.read_expression(values, {"s": 30}, detection=calls)).scores()[30]["D"] == 5


def test_scores_are_raised_to_the_floor_and_counted():
    study = netage.Study(CHAIN, netage.read_expression(pd.DataFrame({"s": [-1, 4, 6, 8]}, list("ABCD")), {"s": 30}))
    assert study.scores()[30].tolist() == [0.06, 4, 6, 8]
    assert study.counts()["star scores raised to the floor"] == 1


@given(st.integers(1, 300), st.integers(1, 64))
def test_balanced_groups_follow_their_formula(count, max_groups):
    samples = pd.DataFrame({"sample": [f"s{i:03}" for i in range(count)], "age": np.arange(count) // 3})
    study = flat_study(samples.sample(frac=1, random_state=count), max_groups=max_groups)
    groups = count // int(np.ceil(count / max_groups))
    wanted = samples.groupby(np.arange(count) * groups // count)
    assert study.groups == wanted["sample"].agg(list).tolist()
    np.testing.assert_allclose(study.ages, wanted["age"].mean())


def test_ages_are_rounded_to_six_decimals():
    assert flat_study({"sample": ["a", "b"], "age": [97.99999999999999, 98]}, grouping="age").groups == [["a", "b"]]


def test_a_donors_samples_count_as_one():
    samples = {"sample": list("abcd"), "age": [30, 30, 30, 60], "Subject ID": ["x", "y", "x", "z"]}
    assert flat_study(samples).groups == [["a", "c"], ["b"], ["d"]]
    values = pd.DataFrame([[2, 9, 4, 1]] * 4, list("ABCD"), list("abcd"))
    study = netage.Study(CHAIN, netage.read_expression(values, pd.DataFrame(samples)), grouping="age")
    assert study.means.loc["A", 30] == (3 + 9) / 2


def test_letter_case_is_ignored_but_does_not_stand_in_for_orthology(study):
    assert study.genes[study.members(["sim001", "SIM002", "other"])].tolist() == ["SIM001", "SIM002"]
    with pytest.raises(netage.InputError, match="mouse and human"):
        study.members(["Sim001", "Sim002"])


def test_hardly_any_genes_in_common_is_refused_with_examples(simulation):
    values = simulation.expression.values.rename(index=lambda gene: gene if gene < "SIM005" else f"ENSG{gene}")
    with pytest.raises(netage.InputError, match=r"only \d of its 135 genes .*same kind of identifier"):
        netage.Study(simulation.network, netage.read_expression(values, simulation.expression.samples))


def test_a_simulation_is_seeded_heavy_tailed_and_clustered():
    first, again, other = netage.simulate(genes=2000), netage.simulate(genes=2000), netage.simulate(genes=2000, seed=1)
    assert first.expression.values.equals(again.expression.values)
    assert first.network.edges.equals(again.network.edges)
    assert first.planted == again.planted != other.planted
    assert first.network.degree.max() > 15 * np.median(first.network.degree)
    assert netage.centralities(first.network)["clustering"].mean() > 0.15
    assert first.planted & first.truth
    assert not netage.simulate(effect=0).planted
