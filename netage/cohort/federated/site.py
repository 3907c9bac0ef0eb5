"""A site: it answers netage's own tasks on its table, and logs what it sends."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

import numpy as np

from netage.cohort.federated.disclosure import Refusal
from netage.cohort.federated.holdings import Holdings
from netage.cohort.federated.messages import decode, encode
from netage.cohort.federated.plan import settle
from netage.cohort.federated.tasks import TASKS
from netage.cohort.folder import checksum
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError, whole_number
from netage.io.files import FilePath, as_path
from netage.version import __version__

HELLO = "hello"
_LOGGED_WHOLE = 400  # numbers in an array


class Site:
    """One cohort's data, with its steward's rules.

    Args:
        subject: The column that names people; by default one called ``id`` or the like, if there is one.
        min_people: No statistic rests on fewer.
        allow_wide: Send sums of products even of more terms than a third of the people. Rows might be worked
            out from them.
        log: A file to which a line is added for each answer, before it is sent. It stays at the site.
    """

    def __init__(
        self,
        table: TableLike,
        *,
        subject: str | None = None,
        min_people: int = 10,
        allow_wide: bool = False,
        log: FilePath | None = None,
    ) -> None:
        table = as_table(table)
        self._held = Holdings(table, subject, whole_number("min_people", min_people, 3, 10**6), allow_wide)
        self._log, self._table = as_path(log) if log else None, checksum(table, map(str, table.columns))
        self.last_problem = ""  # in full, which may quote a person's value
        self._memory, self._plan = self._log and self._log.with_name(f"{self._log.name}.sums"), b""
        if self._memory and self._memory.exists():
            try:
                for names, identities in map(json.loads, self._memory.read_text("utf-8").splitlines()):
                    self._held.guard.remember(names, bytes.fromhex(identities))
            except (OSError, ValueError, TypeError):
                raise InputError(
                    f"{self._memory}: is not a site's whole memory of its sums. Choose another log."
                ) from None

    def _follow(self, plan: Any) -> None:
        """Every request brings its study's plan, so a site that was restarted needs nothing else."""
        if (key := encode(plan)) != self._plan:
            held = self._held
            held.included, held.lacking = settle(held, **plan) if plan else (np.ones(len(held.table), bool), {})
            self._plan = key

    def answer(self, request: bytes) -> bytes:
        """The reply to a message from the coordinator: a task's ``result``, or why it was ``refused``."""
        task, guard, self.last_problem = "?", self._held.guard, ""
        guard.pending = []
        try:
            message = decode(request)
            task = str(message["task"])
            if task != HELLO and task not in TASKS:
                raise Refusal("that is not one of netage's tasks")
            self._follow(message.get("plan"))
            reply = {
                "result": {"version": __version__} if task == HELLO else TASKS[task](self._held, **message["arguments"])
            }
        except Refusal as refusal:
            reply, guard.pending = {"refused": str(refusal)}, []  # type: ignore[dict-item]
        except Exception as error:  # its words could quote a row, so they stay here
            self.last_problem = str(error) if isinstance(error, InputError) else repr(error)
            reply, guard.pending = {"refused": "it met a problem with its data, which its log names"}, []  # type: ignore[dict-item]
        sent = encode(reply | {"table": self._table})
        self._record(task, reply, sent)
        for names, packed in guard.pending:
            guard.remember(names, packed)
        return sent

    def _record(self, task: str, reply: dict[str, Any], sent: bytes) -> None:
        line = {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "task": task[:40],
            "sent": reply,
            "bytes": len(sent),
        }
        line |= {"sha256": hashlib.sha256(sent).hexdigest(), "problem": self.last_problem, "table": self._table}
        sums = [json.dumps([names, identities.hex()]) + "\n" for names, identities in self._held.guard.pending]
        if self._log and self._memory:
            try:
                with self._memory.open("a", encoding="utf-8") as stream:
                    stream.writelines(sums)
                with self._log.open("a", encoding="utf-8") as stream:
                    stream.write(json.dumps(line, default=_readable) + "\n")
            except OSError as error:
                raise InputError(f"{self._log}: cannot be written ({error.strerror}), so nothing is sent.") from None


def _readable(value: Any) -> Any:
    return value.tolist() if np.size(value) <= _LOGGED_WHOLE else f"{' x '.join(map(str, value.shape))} numbers"
