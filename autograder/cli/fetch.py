"""`autograder fetch`: download the WebAssembly sandbox now, for use with no network later."""

from argparse import ArgumentParser, Namespace

from autograder.course.errors import UserError
from autograder.wording import _


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "libraries",
        nargs="*",
        metavar="LIBRARY",
        help=_("also fetch these, as they are imported: pandas, scipy, sklearn, matplotlib"),
    )


def run(options: Namespace) -> int:
    from autograder.gradebook.remedies import install_command
    from autograder.runtimes.wasm.cache import fetched_runtime
    from autograder.runtimes.wasm.deno import DenoMissing
    from autograder.runtimes.wasm.libraries import Libraries

    try:
        folder = fetched_runtime()
    except DenoMissing as error:
        raise UserError(
            _("Deno is missing. To add it, run: {command}", command=install_command())
        ) from error
    libraries = Libraries(folder)
    for name in options.libraries:
        if name not in libraries.by_module:
            raise UserError(
                _("Pyodide has no library that is imported as {name}.", name=repr(name))
            )
        print(_("Fetching {name}.", name=name), flush=True)
        libraries.fetch(name)
    print(_("The WebAssembly sandbox is in {folder}.", folder=folder))
    return 0
