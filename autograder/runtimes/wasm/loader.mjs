// Starts Pyodide in Deno, whose working folder is the runtime's. deno.py describes the job.
const job = JSON.parse(Deno.args[0]);
const folder = Deno.cwd();
const { pathToFileURL } = await import("node:url");
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const { default: createModule } = await import(pathToFileURL(`${folder}/pyodide.asm.mjs`));

// These agree with messages.py.
const SUPPLY_BIT = 2 ** 31, PULSE_SIGNAL = 10;
const PULSE_MS = 250;

// Where the heap had got to once the extensions were linked. A snapshot holds its own value there.
let endOfLinking;

// Linked before Python starts, the extensions get the same addresses in every process, so a
// snapshot that has imported them can be restored on top.
function link(module) {
  const { FS } = module;
  for (const [inside, root] of Object.entries(job.mounts)) {
    FS.mkdir(inside);
    FS.mount(FS.filesystems.NODEFS, { root }, inside);
  }
  for (const path of job.extensions) module.loadDynamicLibrary(path, { nodelete: true }, {});
  endOfLinking = module._malloc(4);
}

function fill(bytes, source) {
  for (let done = 0; done < bytes.length;) done += source.readSync(bytes.subarray(done)) ?? Deno.exit(1);
  return bytes;
}

// Pyodide is given only a snapshot's header. Its memory is read straight into place, saving a copy.
const snapshot = job.snapshot && Deno.openSync(job.snapshot);
function readHeader() {
  const size = new Uint32Array(fill(new Uint8Array(8), snapshot).buffer)[1];
  snapshot.seekSync(0, Deno.SeekMode.Start);
  return fill(new Uint8Array(size), snapshot);
}
const header = snapshot ? readHeader() : undefined;
function restoreMemory(module) {
  const size = snapshot.statSync().size - header.length;
  module.growMemory(size);
  fill(module.HEAPU8.subarray(0, size), snapshot);
  // On other addresses the restored code would run, and give wrong results.
  if (module.HEAPU32[endOfLinking / 4] !== endOfLinking) Deno.exit(1);
  return module;
}

const pyodide = await loadPyodide({
  indexURL: folder,
  // The default is this file's path, whose length would move all that is allocated after it.
  _sysExecutable: "/python",
  lockFileContents: Deno.readTextFileSync("pyodide-lock.json"),
  env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1", MPLBACKEND: "Agg" },
  stdin: () => null,
  stdout: () => {},
  stderr: job.code ? console.error : () => {},
  _makeSnapshot: job.makes_snapshot,
  _loadSnapshot: header,
  async createPyodideModule(settings) {
    const module = await createModule({ ...settings, onRuntimeInitialized() { link(this); } });
    module.HEAPU32[endOfLinking / 4] = endOfLinking;
    return snapshot ? restoreMemory(module) : module;
  },
});

let quietSince, polls;
function breakSilence() {
  [quietSince, polls] = [performance.now(), 0];
}

function write(bytes) {
  try {
    for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
  } catch {
    Deno.exit(1); // The grader has gone.
  }
  breakSilence();
}

function read(size) {
  const bytes = fill(new Uint8Array(size), Deno.stdin);
  breakSilence();
  return bytes;
}

// The grader may have sent further requests ahead of the file or library that is awaited.
const requests = [];
function readFrame() {
  const header = new DataView(read(4).buffer).getUint32(0);
  const body = read(header % SUPPLY_BIT);
  if (header >= SUPPLY_BIT) return body;
  requests.push(body);
}

const bridge = {
  write,
  nextRequest() {
    while (!requests.length) readFrame();
    return requests.shift();
  },
  obtain(want) {
    write(want);
    for (;;) {
      const supply = readFrame();
      if (supply) return supply;
    }
  },
  // A file whose content comes from the grader when it is first read.
  offer(path, size, want) {
    const node = pyodide.FS.create(path, 0o444);
    let contents;
    node.usedBytes = size;
    Object.defineProperty(node, "contents", { get: () => (contents ??= bridge.obtain(want)), set() {} });
  },
  sleep: (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
};

function serve() {
  breakSilence();
  // Deno would refuse a write to the runtime's folder in a way that Python cannot catch.
  const { NODEFS } = pyodide.FS.filesystems, { getMode } = NODEFS;
  NODEFS.getMode = (path) => getMode(path) & ~0o222;
  // Python polls this as it runs, which is the only way to interrupt code that has no threads.
  pyodide.setInterruptBuffer({
    get 0() {
      polls += 1;
      const quietMs = performance.now() - quietSince;
      if (quietMs < PULSE_MS) return 0;
      bridge.pollsPerSecond = 1000 * polls / quietMs;
      breakSilence();
      return PULSE_SIGNAL;
    },
    set 0(_) {},
  });
  try {
    pyodide.pyimport("autograder.runtimes.wasm.guest").serve(bridge);
  } catch (error) {
    // Only an exit that the code asked for ends with status 0.
    if (!["Exit", "ExitStatus"].includes(error?.name)) throw error;
  }
}

if (!job.code) serve();
else pyodide.runPython(job.code);
if (job.makes_snapshot) write(pyodide.makeMemorySnapshot());
else if (job.code) write(new TextEncoder().encode(pyodide._api.config.cdnUrl));
Deno.exit(0);
