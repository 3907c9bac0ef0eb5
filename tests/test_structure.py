"""The structure learners, against d-separation, enumeration, causal-learn and bnlearn."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import netage
from netage import cohort
from netage.cohort.structure.constraints import Learner
from netage.cohort.structure.evidence import Discrete, Gaussian, Verdict
from netage.cohort.structure.pattern import Knowledge, Pattern
from netage.cohort.structure.resampling import ALGORITHMS

NOTHING = Knowledge(frozenset(), frozenset())


@st.composite
def networks(draw):
    order = draw(st.permutations(range(6)))
    graph = nx.empty_graph(6, nx.DiGraph)
    graph.add_edges_from(draw(st.lists(st.sampled_from(list(combinations(order, 2))), max_size=9)))
    return graph


def colliders(graph):
    return {
        (frozenset(pair), node)
        for node in graph
        for pair in combinations(graph.pred[node], 2)
        if not graph.to_undirected().has_edge(*pair)
    }


def shared_arcs(graph, known=()):
    """Those of every orientation that has no cycle, the same colliders, and the known arcs."""
    ways = (nx.DiGraph(list(arcs)) for arcs in product(*([(a, b), (b, a)] for a, b in graph.edges)))
    wanted = colliders(graph)
    return set.intersection(
        *(
            set(way.edges)
            for way in ways
            if nx.is_directed_acyclic_graph(way) and set(known) <= set(way.edges) and colliders(way) == wanted
        )
    )


class Oracle:
    """Evidence without error, from the covariance of the true network."""

    def __init__(self, graph):
        self.graph, self.count = graph, len(graph)
        slopes = nx.to_numpy_array(graph, range(self.count)) * np.random.default_rng(0).uniform(
            0.4, 0.9, (self.count,) * 2
        )
        reach, self.exact = (
            np.linalg.inv(np.eye(self.count) - slopes),
            Gaussian(np.eye(self.count), np.full(self.count, 10**9)),
        )
        self.exact.covariance = reach.T @ reach
        self.score = self.exact.score

    def weakest(self, x, others, given=(), among=(), sizes=range(1)):
        sets = [{*given, *subset} for size in sizes for subset in combinations(among, size)]
        return [Verdict(float(any(nx.is_d_separator(self.graph, x, y, each) for each in sets)), 0) for y in others]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(networks())
def test_with_perfect_evidence_the_equivalence_class_is_found(algorithm, graph):
    found = ALGORITHMS[algorithm](Learner(Oracle(graph), NOTHING, 0.05))
    assert {frozenset(edge) for edge in found.arcs() + found.undirected()} == set(map(frozenset, graph.edges))
    assert set(found.arcs()) == shared_arcs(graph)


@given(networks(), st.integers(0, 99))
def test_known_arcs_direct_all_that_follow_and_extensions_stay_in_the_class(graph, seed):
    random, whole = np.random.default_rng(seed), Pattern(6)
    known = frozenset(arc for arc in graph.edges if random.random() < 0.3)
    for arc in graph.edges:
        whole.point(*arc)
    found = whole.equivalence_class(Knowledge(known, frozenset(arc[::-1] for arc in known)))
    assert set(found.arcs()) == shared_arcs(graph, known)
    extended = nx.DiGraph(found.extension(random).arcs())
    assert nx.is_directed_acyclic_graph(extended)
    assert colliders(extended) == colliders(graph)


def test_partial_correlations_equal_those_of_residuals():
    values = cohort.simulate_gompertz("set2", people=60).table.to_numpy().T[:8]

    def p(y, given):
        design = np.column_stack([np.ones(60), *values[given]])
        r = stats.pearsonr(*(each - design @ np.linalg.lstsq(design, each)[0] for each in values[[0, y]])).statistic
        return 2 * stats.t.sf(abs(r) * np.sqrt((58 - len(given)) / (1 - r * r)), 58 - len(given))

    for sizes in (range(1), range(2, 3), range(5)):
        found = Gaussian(values, np.ones(60, int)).weakest(0, [1, 2], [3], [4, 5, 6, 7], sizes)
        wanted = [
            max(p(y, [3, *subset]) for size in sizes for subset in combinations(range(4, 8), size)) for y in (1, 2)
        ]
        assert [each.p for each in found] == pytest.approx(wanted)


def test_the_discrete_test_is_the_sum_of_g_tests():
    codes = np.random.default_rng(0).integers(3, size=(4, 900))
    tables = [pd.crosstab(part[0], part[1]) for _, part in pd.DataFrame(codes.T).groupby([2, 3])]
    statistic = sum(stats.chi2_contingency(each, lambda_="log-likelihood").statistic for each in tables)
    (found,) = Discrete(*np.unique(codes, axis=1, return_counts=True)).weakest(0, [1], [2, 3])
    assert found == pytest.approx((stats.chi2.sf(statistic, 36), -statistic))


def skeleton(arcs):
    return set(map(frozenset, arcs[["from", "to"]].to_numpy()))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_pc_equals_causal_learns(seed):
    from causallearn.search.ConstraintBased.PC import pc

    table = cohort.simulate_gompertz("set2", people=2000, seed=seed).table.iloc[:, :10]
    theirs = {frozenset(table.columns[pair]) for pair in np.argwhere(pc(table.to_numpy(), show_progress=False).G.graph)}
    assert skeleton(cohort.learn_structure(table, algorithm="pc", bootstraps=0).arcs) == theirs


@pytest.mark.parametrize("dataset", ["gaussian_test", "learning_test", "asia"])
def test_skeletons_equal_bnlearns(reference, dataset):
    folder = reference / "data/cohort/networks"
    theirs = pd.read_csv(folder / "bnlearn_expected_arcs.csv").query("dataset == @dataset")
    for name, arcs in theirs.groupby("algorithm"):
        algorithm = {"pc.stable": "pc", "hc": "ges"}.get(name, name)
        found = cohort.learn_structure(folder / f"{dataset}.csv.gz", algorithm=algorithm, bootstraps=0)
        assert skeleton(found.arcs) == skeleton(arcs), name


@pytest.fixture(scope="module")
def table():
    return cohort.simulate_gompertz(people=600).table.drop(columns=["time", "dead"])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_knowledge_is_kept_and_no_order_matters(table, algorithm):
    options = {
        "algorithm": algorithm,
        "bootstraps": 5,
        "required": [("sodium", "BMI")],
        "forbidden": list(permutations(["crp", "albumin"])),
    }
    found = cohort.learn_structure(table, **options)
    other = cohort.learn_structure(table.sample(frac=1, random_state=0).iloc[:, ::-1], **options)
    pd.testing.assert_frame_equal(found.arcs, other.arcs)
    arcs = found.arcs.set_index(["from", "to"])
    assert tuple(arcs.loc["sodium", "bmi"][["directed", "strength", "direction"]]) == (True, 1, 1)
    assert arcs.loc["age", "creatinine"]["directed"]
    for each in (found.arcs, found.draws):
        assert not each["to"].isin(["age", "sex=male"]).any()
        assert frozenset(["crp", "albumin"]) not in skeleton(each)
    assert all(
        nx.is_directed_acyclic_graph(nx.DiGraph(arcs[["from", "to"]].values.tolist()))
        for _, arcs in found.draws.groupby("draw")
    )


def test_a_chain_stays_without_a_direction_and_a_collider_gets_one():
    a, b, c = np.random.default_rng(0).normal(size=(3, 2000))
    chain = cohort.learn_structure(pd.DataFrame({"a": a, "b": a + b, "c": a + b + c}), bootstraps=40)
    assert (len(chain.arcs), chain.arcs["directed"].any(), chain.arcs["strength"].min()) == (2, False, 1)
    assert {("a", "b"), ("b", "a")} <= set(map(tuple, chain.draws[["from", "to"]].to_numpy()))
    collider = cohort.learn_structure(pd.DataFrame({"a": a, "b": a + b + c, "c": c}), bootstraps=40).arcs
    assert collider[["to", "directed"]].values.tolist() == [["b", True]] * 2
    assert list(collider["effect"]) == pytest.approx([3**-0.5] * 2, abs=0.04)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("bmi", "age")]}, "bmi -> age is forbidden, or leads into a column that nothing causes"),
        ({"required": [("bmi", "crp"), ("crp", "sodium"), ("sodium", "bmi")]}, "make a cycle"),
        ({"forbidden": [("bmi", "cpr")]}, "no column 'cpr'"),
        ({"forbidden": ("bmi", "crp")}, "a list of pairs"),
        ({"algorithm": "hc"}, "Choose from iamb"),
    ],
)
def test_impossible_knowledge_is_refused(table, options, message):
    with pytest.raises(netage.InputError, match=message):
        cohort.learn_structure(table, **options)
