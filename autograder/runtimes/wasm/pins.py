"""The exact files that make up the runtime, with their SHA-256 checksums."""

# The loader relies on Pyodide's experimental snapshots, so a new version must pass all the tests.
PYODIDE = "314.0.8"
PYODIDE_FILES = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
}
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
WHEELS = {
    "numpy==2.6.0": "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "msgspec==0.23.0": "1836f50ad87e7c56600b648a1b75c3bbcce62835cb1f489435fc5fee8d068831",
}
# About how much a fetch writes, for its progress bar.
FETCHED_BYTES = 42_000_000

# A snapshot holds memory and no compiled code, so the loader links these before it restores one.
# They are all the extension modules that `guest.prepare` imports.
EXTENSIONS = [
    "msgspec/_core",
    "numpy/_core/_multiarray_umath",
    "numpy/linalg/_umath_linalg",
]
EXTENSION_SUFFIX = ".cpython-314-wasm32-emscripten.so"
