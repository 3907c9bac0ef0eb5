"""The Gene Ontology's terms and their ancestors, read from an OBO file by goatools."""

from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netage.errors import InputError
from netage.io.files import File, FilePath

RELATIONS = ("is_a", "part_of", "regulates", "positively_regulates", "negatively_regulates")


class Ontology:
    """An OBO file, compressed or not."""

    def __init__(self, path: FilePath) -> None:
        from goatools.obo_parser import GODag

        file = File(path)
        self.source = file.source
        with TemporaryDirectory(prefix="netage-") as folder:
            # goatools takes only a plain file in the platform's encoding, with an empty line after each stanza.
            plain = Path(folder, "ontology.obo")
            lines = filter(None, map(str.strip, file.lines()))
            plain.write_text("".join("\n" * line.startswith("[") + line + "\n" for line in lines), errors="replace")
            try:
                self._terms: dict[str, Any] = GODag(str(plain), {"relationship", "replaced_by"}, True, prt=None)
            except (KeyError, AssertionError, IndexError, ValueError, RecursionError) as error:
                raise InputError(
                    f"{self.source}: is cut short or damaged ({type(error).__name__}: {error}). Download "
                    "go-basic.obo again."
                ) from None
        if not self._terms:
            raise InputError(f"{self.source}: has no [Term]. Give the ontology as an OBO file, such as go-basic.obo.")

    def current(self, term: str) -> tuple[str | None, str]:
        """The id that stands for this one today, if any, and why."""
        if term not in self._terms:
            return term, "unknown"
        found, seen = self._terms[term], set()
        while found.is_obsolete:
            seen.add(found.item_id)
            successor = getattr(found, "replaced_by", None)
            if successor not in self._terms or self._terms[successor].item_id in seen:
                return None, "obsolete"
            found = self._terms[successor]
        return found.item_id, "replaced" if seen else "current" if found.item_id == term else "alternative"

    def ancestors(self, terms: Iterable[str], relations: Collection[str]) -> dict[str, set[str]]:
        """Each term with all that it reaches by ``is_a`` and these relations."""
        from goatools.godag.go_tasks import get_go2ancestors

        reached = {term: {term} for term in terms}
        known = {self._terms[term] for term in reached if term in self._terms}
        try:
            above = get_go2ancestors(known, set(relations) - {"is_a"})
        except RecursionError:
            raise InputError(f"{self.source}: its relations form a cycle. Use go-basic.obo, which has none.") from None
        return {term: own | above.get(term, set()) for term, own in reached.items()}

    def label(self, term: str) -> tuple[str, str] | None:
        """A term's name and namespace."""
        return (self._terms[term].name, self._terms[term].namespace) if term in self._terms else None
