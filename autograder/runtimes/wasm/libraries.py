"""Libraries beyond NumPy, which the grader fetches from Pyodide's own site when code needs one."""

import importlib.machinery
import os
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.course.errors import UserError
from autograder.runtimes.native.interpreter import library_folders
from autograder.runtimes.wasm import cache, pins
from autograder.wording import Message, message

DOWNLOAD_PATIENCE_SECONDS = 30
# These are in every child already.
BUILT_IN = {requirement.partition("==")[0] for requirement in pins.WHEELS}


class Package(Struct):
    name: str
    file_name: str
    sha256: str
    imports: list[str]
    depends: list[str]


class LockFile(Struct):
    packages: dict[str, Package]


class LibraryUnavailable(UserError):
    def __init__(self, cause: Message) -> None:
        super().__init__(cause)
        self.cause = cause


class Libraries:
    def __init__(self, runtime: Path) -> None:
        self.runtime = runtime
        listed = msgspec.json.decode((runtime / "pyodide-lock.json").read_bytes(), type=LockFile)
        self.packages = {_plain(name): package for name, package in listed.packages.items()}
        self.by_module = {name: each for each in self.packages.values() for name in each.imports}
        # A download that failed is not tried again for each student.
        self.failures: dict[str, str] = {}

    def folders_for(self, module: str) -> list[Path]:
        """Where `module` and all that it needs can be imported from.

        A module that a native child could not import either has no folders, and is no fault of
        this runtime. So no student's code can make the grader fetch what it has no use for.
        """
        if not _is_installed(module):
            return []
        if module not in self.by_module:
            raise LibraryUnavailable(
                message(
                    "The code imports {library}, which the WebAssembly sandbox does not have.",
                    library=module,
                )
            )
        return self.fetch(module)

    def fetch(self, module: str) -> list[Path]:
        try:
            return [self._fetched(package) for package in self._with_dependencies(module)]
        except OSError as error:
            raise LibraryUnavailable(
                message(
                    "The WebAssembly sandbox needs {library}, which could not be fetched: "
                    "{reason}. Check the network, and run the command again.",
                    library=module,
                    reason=error,
                )
            ) from error

    def _with_dependencies(self, module: str) -> list[Package]:
        needed: dict[str, Package] = {}
        waiting = [self.by_module[module]]
        while waiting:
            package = waiting.pop()
            if package.name not in needed and package.name not in BUILT_IN:
                needed[package.name] = package
                waiting += [self.packages[_plain(name)] for name in package.depends]
        return list(needed.values())

    def _fetched(self, package: Package) -> Path:
        folder = self.runtime / "libraries" / package.name
        with cache.making(folder) as partial:
            if partial:
                archive = self._download(package, partial)
                cache.unpack(archive, partial)
                archive.unlink()
                cache.compile_python(self.runtime, partial, folder)
        return folder

    def _download(self, package: Package, folder: Path) -> Path:
        import pooch

        if package.name not in self.failures:
            site = os.environ.get("AUTOGRADER_PYODIDE_SITE")
            site = site or (self.runtime / cache.LIBRARY_SITE).read_text("utf-8")
            pooch.get_logger().setLevel("WARNING")
            try:
                pooch.retrieve(
                    f"{site.rstrip('/')}/{package.file_name}",
                    f"sha256:{package.sha256}",
                    package.file_name,
                    folder,
                    downloader=pooch.HTTPDownloader(timeout=DOWNLOAD_PATIENCE_SECONDS),
                )
                return folder / package.file_name
            # The errors' own text holds paths of this machine, and pages of detail.
            except (OSError, ValueError) as error:
                checksum = isinstance(error, ValueError) and not isinstance(error, OSError)
                kind = "SHA-256" if checksum else type(error).__name__
                self.failures[package.name] = f"{package.file_name} ({kind})"
        raise OSError(self.failures[package.name])


def _plain(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")


def _is_installed(module: str) -> bool:
    if module in sys.builtin_module_names:
        return True
    return importlib.machinery.PathFinder.find_spec(module, library_folders()) is not None
