"""The coordinator's view of the sites. It is the same whether they are in this process or across a network."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from netage.cohort.federated.messages import decode, encode
from netage.cohort.federated.site import HELLO, Site
from netage.cohort.tables import TableLike
from netage.errors import InputError
from netage.version import __version__


class SiteRefused(InputError):
    """A site would not, or could not, answer. `reasons` has each one's."""

    def __init__(self, reasons: Mapping[str, str]) -> None:
        super().__init__(
            " ".join(f"The site {name} gives no answer: {why.rstrip('.')}." for name, why in reasons.items())
        )
        self.reasons = reasons


class Federation:
    """Some named sites. No result is ever made without one that was asked."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)
        self.work: Path | None = None  # a folder for the answers, from which a run that was stopped goes on
        self.plans: dict[str, Any] = {}  # by site, which rows the study that is running may use
        self._tables: dict[str, str] = {}

    def exchange(self, requests: Mapping[str, bytes]) -> Iterable[tuple[str, bytes]]:
        """Each site's reply, as it comes."""
        raise NotImplementedError

    def problem_at(self, name: str) -> str:
        """What is known of a site's last refusal, beyond what it sent."""
        return ""

    def greet(self) -> dict[str, str]:
        """Check each site's version, and give a checksum of its table."""
        self._tables = {}
        for name, data in self.exchange(dict.fromkeys(self.names, encode({"task": HELLO}))):
            if (version := decode(data)["result"]["version"]) != __version__:
                raise InputError(f"The site {name} has netage {version}, and needs {__version__}.")
            self._tables[name] = decode(data)["table"]
        return dict(sorted(self._tables.items()))

    def ask(self, task: str, at: Sequence[str] | None = None, **arguments: Any) -> dict[str, Any]:
        """The task's result at each of these sites, or at all."""
        return self.ask_each(task, dict.fromkeys(self.names if at is None else at, arguments))

    def ask_each(self, task: str, arguments: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        """The same, with arguments of its own for each."""
        requests = {
            name: encode({"task": task, "arguments": own, "plan": self.plans.get(name)})
            for name, own in arguments.items()
        }
        files = {
            name: self.work / hashlib.sha256(name.encode() + request).hexdigest()
            for name, request in requests.items()
            if self.work
        }
        replies = {name: reply for name, file in files.items() if (reply := _kept(file))}
        for name, data in self.exchange({name: request for name, request in requests.items() if name not in replies}):
            replies[name] = decode(data)
            if self._tables.setdefault(name, replies[name]["table"]) != replies[name]["table"]:
                raise InputError(f"The site {name} has changed its table during the run. Start the run again.")
            if name in files and "result" in replies[name]:
                files[name].write_bytes(data)
        if refused := {
            name: self.problem_at(name) or replies[name]["refused"] for name in requests if "refused" in replies[name]
        }:
            raise SiteRefused(refused)
        return {name: replies[name]["result"] for name in requests}


def _kept(file: Path) -> Any:
    try:
        return decode(file.read_bytes())
    except (OSError, ValueError):  # not yet answered, or cut short by a kill
        return None


class _InProcess(Federation):
    def __init__(self, sites: Mapping[str, Site]) -> None:
        super().__init__(sites)
        self._sites = sites

    def exchange(self, requests: Mapping[str, bytes]) -> Iterable[tuple[str, bytes]]:
        return ((name, self._sites[name].answer(request)) for name, request in requests.items())

    def problem_at(self, name: str) -> str:
        return self._sites[name].last_problem


Sites: TypeAlias = Federation | Mapping[str, Site | TableLike] | Sequence[Site | TableLike]


def as_federation(sites: Sites) -> Federation:
    """Tables become sites in this process, with the default rules. Those in a list are numbered from 1."""
    if isinstance(sites, Federation):
        return sites
    if not isinstance(sites, Mapping | list | tuple) or not sites:
        raise InputError("Give the sites as a list of tables, or as a dict of them by name.")
    named = sites.items() if isinstance(sites, Mapping) else enumerate(sites, 1)
    return _InProcess({str(name): each if isinstance(each, Site) else Site(each) for name, each in named})
