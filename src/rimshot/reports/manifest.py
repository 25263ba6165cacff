"""Which files of a folder Rimshot wrote, so that it never replaces one that a person made or changed."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.files.digests import sha256_of
from rimshot.system import staged

MANIFEST = ".rimshot-outputs.json"

# A file is entered under this prefix before it is replaced, so that it is still known if the run is killed just then.
_LANDING = "landing/"


class EditedFile(RimshotError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was edited or is not Rimshot's, and would be replaced. Move it, or write elsewhere.")
        self.path = path


def checksum_of(path: Path) -> str | None:
    return sha256_of(path) if path.is_file() else None


class Manifest:
    """The checksum of each file as Rimshot left it, by its path from `folder`. Only one process may write at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checksums = self._read()

    def _read(self) -> dict[str, str]:
        try:
            entered = dict(json.loads((self._folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}
        checksums = {name: checksum for name, checksum in entered.items() if not name.startswith(_LANDING)}
        for landing in entered.keys() - checksums.keys():
            name = landing.removeprefix(_LANDING)
            if checksum_of(self._folder / name) == entered[landing]:
                checksums[name] = entered[landing]
        return checksums

    @property
    def names(self) -> list[str]:
        return sorted(self._checksums)

    def is_untouched(self, name: str) -> bool:
        return name in self._checksums and self._checksums[name] == checksum_of(self._folder / name)

    def check(self, names: Iterable[str]) -> None:
        """Raise `EditedFile` unless each of these is absent, or as Rimshot left it."""
        for name in names:
            if (self._folder / name).exists() and not self.is_untouched(name):
                raise EditedFile(self._folder / name)

    def accept(self, name: str, checksum: str) -> None:
        """Allow this state of an edited file to be replaced, by a draft that carries the edits."""
        self._checksums[name] = checksum

    @contextmanager
    def replacing(self, names: Sequence[str]) -> Iterator[dict[str, Path]]:
        """Yield a draft's path for each name. They land in order, or none does if a file is edited by then."""
        with ExitStack() as landing:
            # An interruption may let only some of the drafts land.
            landing.callback(self._settle)
            drafts = {name: landing.enter_context(staged(self._folder / name)) for name in reversed(names)}
            yield drafts
            self._save({_LANDING + name: sha256_of(draft) for name, draft in drafts.items()})
            self.check(names)

    def _settle(self) -> None:
        self._checksums = self._read()
        if self._checksums:
            self._save({})
        else:
            (self._folder / MANIFEST).unlink(missing_ok=True)

    def _save(self, landing: Mapping[str, str]) -> None:
        with staged(self._folder / MANIFEST) as draft:
            draft.write_text(json.dumps({**self._checksums, **landing}, indent=1, sort_keys=True), encoding="utf-8")
