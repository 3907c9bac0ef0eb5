"""The runs of a batch: one for each network, expression set and method."""

from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from netage.analysis.plan import Plan
from netage.batch.file import read_batch_file
from netage.expression import Expression
from netage.io import read_expression, read_genes, read_identifiers, read_network
from netage.io.files import FilePath
from netage.network import Network
from netage.propagation.methods import checked_restart, find_methods
from netage.study import Study


class Entry(NamedTuple):
    """The three names are also the path of its result folder."""

    network: str
    expression: str
    method: str

    def __str__(self) -> str:
        return "/".join(self)


class Entries:
    """What all entries need is read and checked at once, and the rest when an entry asks for it."""

    def __init__(self, path: FilePath) -> None:
        self._file = file = read_batch_file(path)
        self._methods, settings = find_methods(file.methods), file.settings
        self._restart = checked_restart(list(self._methods), settings.restart)
        self._ids = read_identifiers(settings.ids, species=settings.species) if settings.ids else None
        self._truth, self._controls = (
            {name: read_genes(genes) for name, genes in sets.items()} for sets in (file.truth, file.negative_control)
        )
        self.out = Path(file.out)
        self.all = [Entry(*names) for names in product(file.networks, file.expression, self._methods)]
        self._network, self._study = lru_cache(1)(self._read_network), lru_cache(1)(self._read_study)
        self._expression = cache(self._read_expression)

    def folder(self, entry: Entry) -> Path:
        return self.out.joinpath(*entry)

    def plan(self, entry: Entry) -> Plan:
        return Plan(
            self._study(entry.network, entry.expression),
            methods={entry.method: self._methods[entry.method].function},
            truth=self._truth,
            negative_control=self._controls,
            restart={method: restart for method, restart in self._restart.items() if method == entry.method},
            **self._file.settings.given("thresholds", "centralities", "permutations", "level", "seed"),
        )

    def _read_network(self, name: str) -> Network:
        given = self._file.networks[name]
        return read_network(given.file, ids=self._ids, **self._file.settings.given("species") | given.given())

    def _read_expression(self, name: str) -> Expression:
        return read_expression(self._file.expression[name].file, **self._file.expression[name].given())

    def _read_study(self, network: str, expression: str) -> Study:
        options = self._file.settings.given("orthologs", "grouping", "max_groups", "age_transform")
        return Study(self._network(network), self._expression(expression), ids=self._ids, **options)
