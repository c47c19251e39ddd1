"""The rules of a mapping file, which hold as soon as it is saved."""

from graphrec.errors import InputError, OptionError
from graphrec.rules import Rules
from graphrec.store.attached.mapping import document_of, read_content, site_of
from graphrec.store.attached.site import Site
from graphrec.store.base import Reader
from graphrec.store.rule_values import check_values, may_be_mistyped, stored_values


class CurrentRules:
    """It compares the file's bytes, since two edits can leave the same size and time."""

    def __init__(self, site: Site, graph: Reader) -> None:
        self._site, self._graph, self._file = site, graph, site.file.absolute()
        self._last: tuple[bytes | None, Rules | str] = None, site.rules
        """The file's content, with its rules or what is wrong with it."""

    def read(self) -> Rules:
        """Raises while the file is invalid: the edit may have been meant to hide someone."""
        content, found = self._last
        try:
            if (now := read_content(self._file)) != content:
                self._last = now, (found := self._rules_in(now))
        except InputError:
            if self._file.exists():  # some editors move it away while they save
                raise
        if isinstance(found, str):
            raise InputError(found)
        return found

    def _rules_in(self, content: bytes) -> Rules | str:
        file = self._site.file
        try:
            edited = site_of(document_of(content, file).unwrap(), file)
        except InputError as error:
            return str(error)
        if self._site.uri and not edited.uri:  # as when it is empty for a moment
            return f"{file} names no server any more, so its rules may be missing too. Restore it."
        for name in edited.rules.attribute_names:
            if edited.attributes[name] != self._site.attributes.get(name):
                return (
                    f"{file}: a rule names `{name}`, whose mapping has changed since graphrec started. "
                    "Restart it, or connect again."
                )
        if may_be_mistyped(hiding := Rules(never=edited.rules.never)):  # only those are worth a scan
            try:
                check_values(hiding, stored_values(self._graph))
            except OptionError as error:
                return f"{file}: {error}"
        return edited.rules
