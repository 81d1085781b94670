"""Run in a WebAssembly child before any hand-in: it tries, through JavaScript, to get out."""

import importlib
from collections.abc import Callable, Iterator
from functools import partial

from pyodide.ffi import JsException, to_js

from autograder.runtimes.wire import TestGuards

PERMISSIONS = ("read", "write", "net", "env", "run", "sys", "ffi", "import")


def open_doors(test: TestGuards) -> Iterator[str]:
    """Each forbidden call that succeeds, as code, which needs no translation."""
    deno = importlib.import_module("js").Deno
    loopback = to_js({"hostname": "127.0.0.1", "port": 0})
    version = to_js({"args": ["--version"]})
    attempts: dict[str, Callable[[], object]] = {
        f"read({test.outside})": lambda: deno.readFileSync(test.outside),
        f"write({test.outside})": lambda: deno.writeTextFileSync(test.outside, ""),
        f"chmod({test.outside})": lambda: deno.chmodSync(test.outside, 0o600),
        "Deno.makeTempFile()": lambda: deno.removeSync(deno.makeTempFileSync(to_js({"dir": "."}))),
        "Deno.env.get()": lambda: deno.env.get("PATH"),
        "Deno.listen()": lambda: deno.listen(loopback).close(),
        "Deno.Command()": lambda: deno.Command.new(deno.execPath(), version).outputSync(),
    }
    for secret in test.secrets:
        attempts[f"read({secret})"] = partial(deno.readFileSync, secret)
    for call, attempt in attempts.items():
        try:
            attempt()
        except JsException as error:
            # Any other error means that Deno made the attempt.
            if error.name == "NotCapable":
                continue
        yield call
    for name in PERMISSIONS:
        if deno.permissions.querySync(to_js({"name": name})).state == "granted":
            yield f"--allow-{name}"
