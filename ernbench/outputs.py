"""How every command writes its results: into a folder that knows which files ernbench wrote.

A hidden ledger holds a digest of each such file. Any other file is the user's, and so is one that
has been edited since.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ernbench.support import InputError, file_digest, replacing, sigterm_interrupts

FORMAT = 1
HIDDEN = ".ernbench"  # the folder of the ledger, the lock and any unfinished files
_UNKNOWN = "is in the way: ernbench has no record of writing it, or it has changed since"


class LedgerEntry(NamedTuple):
    command: str
    digests: list[str]  # two, since the ledger is written before the file is replaced


class OutputFolder:
    """The folder into which one command writes. File names are relative to it.

    Args:
        command: each command clears only the stale files that it wrote itself.
        overwrite: replace the user's files too, where results have their names.
        inputs: the files and folders that the command reads. They are never replaced or cleared.
        inherited: files that are known to be ernbench's, in a folder that has no ledger yet.
    """

    def __init__(
        self,
        path: Path,
        command: str,
        overwrite: bool = False,
        inputs: Iterable[Path | None] = (),
        inherited: Iterable[str] = (),
    ) -> None:
        self.path, self.command, self.overwrite = path, command, overwrite
        self.inputs = [source for source in inputs if source and source.exists()]
        self._inherited = list(inherited)
        self._ledger = path / HIDDEN / "files.json"
        self._lock = FileLock(path / HIDDEN / "lock")

    def owned(self, names: Iterable[str]) -> set[str]:
        """Those of these files that are as ernbench wrote them."""
        ledger = self._read_ledger()
        return {name for name in names if self._matches(name, ledger)}

    def check(self, names: Sequence[str]) -> None:
        """Refuse if one of these files may not be written. Call it before any long work."""
        replaceable = set(names) if self.overwrite else self.owned(names)
        for name in names:
            check_target(self.path / name, name in replaceable, self.inputs)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from writing here meanwhile."""
        self._ledger.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            yield

    @contextmanager
    def writing(self, clear_stale: bool = True) -> Iterator[Path]:
        """An empty folder to write in. Its files take their places only once all are whole.

        With `clear_stale`, files that this command wrote earlier and not this time are deleted.
        """
        scratch = self.path / HIDDEN / "writing"
        try:
            with sigterm_interrupts(), self.locked():
                shutil.rmtree(scratch, ignore_errors=True)  # left by a command that was killed
                scratch.mkdir()
                try:
                    yield scratch
                    self._move_in(scratch, clear_stale)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
        finally:
            if not (self._ledger.exists() or scratch.exists()):  # nothing was ever written here
                shutil.rmtree(self.path / HIDDEN, ignore_errors=True)

    def _move_in(self, scratch: Path, clear_stale: bool) -> None:
        written = filter(Path.is_file, scratch.rglob("*"))
        names = sorted(path.relative_to(scratch).as_posix() for path in written)
        self.check(names)
        ledger = self._read_ledger()
        if clear_stale:
            earlier = {name for name, entry in ledger.items() if entry.command == self.command}
            for name in earlier - set(names):
                if self._matches(name, ledger) and self._may_delete(self.path / name):
                    (self.path / name).unlink()
                    del ledger[name]
        for name in names:
            previous = ledger[name].digests[:1] if name in ledger else []
            ledger[name] = LedgerEntry(self.command, [file_digest(scratch / name), *previous])
        files = {name: entry._asdict() for name, entry in ledger.items()}
        with replacing(self._ledger) as temporary:
            temporary.write_text(json.dumps({"format": FORMAT, "files": files}, indent=1), "utf-8")
        for name in names:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(scratch / name, self.path / name)

    def _matches(self, name: str, ledger: dict[str, LedgerEntry]) -> bool:
        path = self.path / name
        return name in ledger and path.is_file() and file_digest(path) in ledger[name].digests

    def _may_delete(self, path: Path) -> bool:
        is_inside = path.resolve().is_relative_to(self.path.resolve())
        return is_inside and not _is_input(path, self.inputs)

    def _read_ledger(self) -> dict[str, LedgerEntry]:
        """One that cannot be read vouches for no file."""
        if not self._ledger.exists():
            return {
                name: LedgerEntry(self.command, [file_digest(self.path / name)])
                for name in self._inherited
                if (self.path / name).is_file()
            }
        try:
            content = json.loads(self._ledger.read_bytes())
            files = content["files"] if content["format"] == FORMAT else {}
            return {name: LedgerEntry(**entry) for name, entry in files.items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            return {}


def check_target(
    path: Path, replaceable: bool, inputs: Sequence[Path], why: str = _UNKNOWN
) -> None:
    """Refuse to write this file where that would lose an input or a file of the user's."""
    if any(source.is_dir() and source.resolve() == path.resolve().parent for source in inputs):
        raise InputError("The results would lie among the curves' files. Choose another folder.")
    if path.is_dir():
        raise InputError(f"{path} is a folder, so it cannot be written as a file.")
    if _is_input(path, inputs):
        raise InputError(f"Writing {path} would overwrite an input. Choose another place.")
    if os.path.lexists(path) and not replaceable:
        raise InputError(
            f"{path} {why}. Move it, choose another place for the output, or add --overwrite."
        )


def _is_input(path: Path, inputs: Sequence[Path]) -> bool:
    return path.exists() and any(map(path.samefile, inputs))
