"""A simulated association study, whose causal genes are a connected part of a network."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netage.arrays import Ints
from netage.errors import fraction, whole_number
from netage.network import Network
from netage.seeds import generator
from netage.simulation import simulate

_SNPS_A_GENE, _LINKAGE = 10, 0.7


@dataclass(frozen=True, eq=False)
class SnpSimulation:
    """A table with ``case`` and a column for each SNP, their genes, the network, and the `causal` SNPs."""

    table: pd.DataFrame
    snp_genes: pd.DataFrame
    network: Network
    causal: list[str]


def simulate_snps(
    *,
    explained: float = 0.5,
    snps: int = 1000,
    people: int = 1200,
    causal_genes: int = 15,
    each: int = 1,
    seed: int = 0,
) -> SnpSimulation:
    """Genes have ten linked SNPs on average, and effects are normal.

    Args:
        explained: The share of the latent score's variance that is due to the SNPs: 0.3, 0.5 and 0.7 in the source.
        each: How many SNPs of each causal gene have an effect.
    """
    snps, people = whole_number("snps", snps, 20 * _SNPS_A_GENE, 10**6), whole_number("people", people, 50, 10**5)
    explained, random = fraction("explained", explained), generator(seed, "snps")
    network = simulate(genes=snps // _SNPS_A_GENE, attachments=2, seed=seed).network
    count = len(network.genes)
    gene = np.sort(np.append(np.arange(count), random.choice(count, snps - count, p=random.dirichlet([3] * count))))
    haplotypes = random.normal(size=(snps, 2, people)).astype(np.float32)
    for snp in np.flatnonzero(np.diff(gene) == 0) + 1:
        haplotypes[snp] = _LINKAGE * haplotypes[snp - 1] + np.sqrt(1 - _LINKAGE**2) * haplotypes[snp]
    counts = (haplotypes < ndtri(random.uniform(0.05, 0.5, (snps, 1, 1)))).sum(axis=1, dtype=np.int8)
    module, each = (
        _module(network, whole_number("causal_genes", causal_genes, 1, count), random),
        whole_number("each", each, 1, snps),
    )
    causal = np.sort(np.concatenate([random.permutation(np.flatnonzero(gene == own))[:each] for own in module]))
    genetic = random.normal(size=len(causal)) / np.maximum(counts[causal].std(axis=1), 0.1) @ counts[causal]
    latent = np.sqrt(explained) * (genetic - genetic.mean()) / genetic.std() + np.sqrt(1 - explained) * random.normal(
        size=people
    )
    names = np.array([f"snp{number}" for number in range(1, snps + 1)], object)
    table = pd.concat([pd.DataFrame({"case": (latent > 0).astype(int)}), pd.DataFrame(counts.T, columns=names)], axis=1)
    return SnpSimulation(
        table, pd.DataFrame({"snp": names, "gene": network.genes[gene]}), network, names[causal].tolist()
    )


def _module(network: Network, size: int, random: np.random.Generator) -> Ints:
    """It grows by the gene that has the largest share of its neighbours in it already, as a pathway would."""
    inside = np.arange(len(network.genes)) == random.integers(len(network.genes))
    for _ in range(size - 1):
        share = network.adjacency @ inside / network.degree * ~inside
        inside[np.lexsort((random.random(len(share)), share))[-1]] = True
    return np.flatnonzero(inside)
