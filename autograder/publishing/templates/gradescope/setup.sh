#!/usr/bin/env bash
# Gradescope's own tools need the system's Python, so a newer one is installed beside it.
set -euo pipefail
umask 022
source_folder=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source_folder")

if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update && apt-get install --yes python3-pip
fi
# For hand-ins in MATLAB. Without it they end as failed runs, and Python is graded all the same.
if ! command -v octave-cli >/dev/null; then
    (apt-get update && apt-get install --yes --no-install-recommends octave) || true
fi
installer=$(mktemp -d)
python3 -m pip install --quiet --target "$installer" "py-rattler>=0.30,<0.31"
PYTHONPATH="$installer" python3 - "$root/python" <<'PYTHON'
import asyncio, os, sys
import rattler

async def install(prefix):
    system = rattler.VirtualPackage.detect()
    wanted = await rattler.solve(["conda-forge"], ["python 3.13.*", "uv"], virtual_packages=system)
    await rattler.install(wanted, prefix, show_progress=False)

asyncio.run(install(sys.argv[1]))
os._exit(0)  # The installer's threads may still be running, and must not hold up the exit.
PYTHON
rm -rf "$installer"

"$root/python/bin/uv" pip install --quiet --compile-bytecode \
    --python "$root/python/bin/python" --requirements "$source_folder/requirements.txt"
