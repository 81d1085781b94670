"""Loading and calling a Python function in a child, below the level of marks."""

import contextlib
import json
import subprocess
import sys

import numpy as np
import pytest
from styles import notebook, write_files

from autograder.course.settings import Limits
from autograder.languages.handin import read_handin
from autograder.languages.table import LANGUAGES
from autograder.protocol.messages import Candidate, Find, Found, Run, Setup
from autograder.protocol.problems import Location
from autograder.protocol.values import array_of, pack_argument
from autograder.runtimes.connection import Allowance
from autograder.runtimes.sandbox import Sandbox
from autograder.runtimes.session import Session

PYTHON = LANGUAGES["python"]
VECTOR = np.array([1.0, 2.0, 3.0])
# Called with VECTOR, each function in this file is meant to return 12.
TWICE = "def total(v):\n    return K * v.sum()\n"


@pytest.fixture(scope="module")
def runtime():
    with contextlib.closing(Sandbox("off", "native")) as sandbox:
        yield sandbox.runtime_for(PYTHON.worker)


@pytest.fixture
def run(runtime, tmp_path):
    """Calls `total` once, in a hand-in that is given as its files or as one script."""

    def run(files, *arguments, which=0, **how):
        folder = write_files(tmp_path, files if isinstance(files, dict) else {"a.py": files})
        session = Session(runtime, PYTHON.worker, Limits(), read_handin(folder))
        with contextlib.closing(session):
            allowance = Allowance.of(20, 20)
            candidate = session.ask(Find(("total",)), Found, allowance).candidates[which]
            call = [pack_argument(each) for each in arguments or [VECTOR]]
            return session.run_request(Run(Setup(candidate, **how), False, [call]), allowance)

    return run


def value(result):
    assert not (result.stopped or result.loaded.problem or result.returned[0].problem), result
    return array_of(result.returned[0].parts[0]).tolist()


def exported(magic, code):
    return f"get_ipython().run_cell_magic({magic!r}, '', {code!r})\n"


def commented(code):
    return "".join(f"# {line}\n" for line in code.splitlines())


COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
WRAPPED = {
    "line magic": {"a.ipynb": notebook("%time K = 2", TWICE)},
    "line magic's value": {"a.ipynb": notebook("K = %time max(1,\n  2)", TWICE)},
    "cell magic": {"a.ipynb": notebook("%%capture out\nK = 2", "%%timeit -n 1\n" + TWICE)},
    "magic in the function": {
        "a.ipynb": notebook("def total(v):\n  %time s = sum(v)\n  return 2*s")
    },
    "variable called ls": {"a.ipynb": notebook("%matplotlib inline\nls = 2\nK = ls", TWICE)},
    "remainder on its own line": {"a.ipynb": notebook("!ls 'a\nK = (5\n% 3)", TWICE)},
    "exported cell": "K = 2\n" + exported("time", TWICE),
    "exported line": "get_ipython().run_line_magic('time', 'K = 2')\n" + TWICE,
    "exported value": "K = get_ipython().run_line_magic('time', '1 + 1')\n" + TWICE,
    "exported long ago": "get_ipython().magic('time K = 2')\n" + TWICE,
    "exported shell": "K = 2\n" + exported("bash", "K=3\n") + TWICE,
    "exported run": {
        "a.py": "get_ipython().run_line_magic('run', 'b.py')\n" + TWICE,
        "b.py": "K=2",
    },
    "Colab's cell": "K = 2\n\n" + COLAB + commented("%%time\n" + TWICE),
    "Colab's line": COLAB + "import os\n# %time K = 2\n" + TWICE,
    "a magic that the student commented out": "K = 2\n# %time K = 3\n" + TWICE,
}


@pytest.mark.parametrize("form", WRAPPED)
def test_a_magic_keeps_the_code_that_it_wraps(run, form):
    assert value(run(WRAPPED[form])) == 12


DRAWINGS = {
    "pause": "plt.plot(v); plt.pause(60); plt.show()",
    "absent folder": "plt.savefig('plots/none/cost.png')",
    "axes": "fig, (a, b) = plt.subplots(1, 2)\n    line, = a.plot(v)\n    b.set_title(absent)",
    "grid": "fig, axes = plt.subplots(2, 2)\n    for each in axes.flat: each.plot(v)",
    "limits": "x = np.linspace(*plt.gca().get_xlim())",
    "column that these inputs lack": "plt.scatter(v[:, 1], v[:, 2])",
    "animation": "plt.clf(); clear_output(); time.sleep(60); input('Go on?')",
    "seaborn": "import seaborn as sns\n    with sns.axes_style('dark'): sns.lineplot(v)",
    "sibling": "show_it(v)",
    "pylab": "plot(sqrt(v)); title('v')",
}


@pytest.mark.parametrize("form", DRAWINGS)
def test_drawing_does_nothing_and_loads_no_library(run, form):
    script = (
        "import sys, time, numpy as np, matplotlib.pyplot as plt\nfrom pylab import *\n"
        "from IPython.display import clear_output\nfrom tools import show_it\n"
        f"def total(v):\n    {DRAWINGS[form]}\n"
        "    return 2 * mean(v) * 3 + ('matplotlib' in sys.modules)\n"
    )
    tools = "from matplotlib import pyplot\ndef show_it(v):\n    pyplot.hist(v); pyplot.pause(60)"
    assert value(run({"a.py": script, "tools.py": tools})) == 12


@pytest.mark.slow
def test_a_function_that_computes_with_a_plot_gets_real_plotting(run):
    script = "import matplotlib.pyplot as plt\ndef total(v): return 4 * plt.hist(v)[0].sum()"
    assert value(run(script)) == 12


def test_what_a_function_that_draws_also_computes_is_kept(run):
    script = """import matplotlib.pyplot as plt
def total(v):
    global shown
    stack, shown, count = [1, 5], 3, 0
    shown = 4
    top = stack.pop()
    count = 1
    count += 1
    v[0] = 8
    plt.plot(top, shown)
    return stack[-1] * v[0] + globals()["shown"]
"""
    assert value(run(script)) == 12


def test_a_variable_that_shares_a_name_with_a_drawing_function_is_left_alone(run):
    script = "from pylab import *\ndef total(v):\n  hist = []\n  hist.append(12)\n  return hist[0]"
    assert value(run(script)) == 12


@pytest.mark.parametrize(
    "script",
    [
        "K = 2\n" + TWICE + "for K in range(5): pass",
        TWICE + "K = 2\nprint(total)\nK = 4",
        "def k(): return 2\ndef total(v): return k() * v.sum()\ndef k(): return 4",
        "K = [2]\ndef total(v): return K[0] * v.sum()\nK[0] = 4",
    ],
)
def test_a_function_can_run_as_things_stood_where_it_was_defined(run, script):
    as_python_would = run(script)
    assert (value(as_python_would), as_python_would.loaded.redefined_later) == (24, True)
    assert value(run(script, as_defined=True)) == 12


def test_importing_again_is_no_redefinition(run):
    script = "import numpy as np\ndef total(v): return 2 * np.sum(v)\nimport numpy as np"
    assert not run(script).loaded.redefined_later


def test_a_global_reaches_every_file_and_its_own_statement_is_not_run(run):
    files = {
        "a.py": "from b import part\ndef total(v): return m + part(v)",
        "b.py": "while True: m = 1\ndef part(v): return m * 3",
    }
    result = run(files, VECTOR, 3, globals=("m",))
    assert (value(result), result.loaded.variables) == (12, ("m",))


def test_what_could_not_be_bound_is_reported(run):
    result = run("K = len(open('absent.txt').read())\n" + TWICE)
    problem = result.returned[0].problem
    assert (problem.kind, problem.subject, result.loaded.unbound) == ("undefined_name", "K", ("K",))
    assert [each.location.line for each in result.loaded.skipped] == [1]


@pytest.mark.slow
def test_a_table_is_passed_on_request_and_a_change_to_it_is_seen(run):
    script = "def total(t):\n    t.iloc[0, 0] = 9\n    return t.sum()"
    result = run(script, np.array([[1.0, 2], [3, 4]]), forms=("table",))
    assert (value(result), result.returned[0].changed) == ([12, 6], (0,))


def test_a_text_cell_runs_when_it_is_the_answer_and_replaces_no_code(run):
    cells = [
        {
            "cell_type": "code",
            "source": "def k(): return 2\ndef total(v): raise NotImplementedError",
        },
        {"cell_type": "markdown", "source": "def k(): return 5"},
        {"cell_type": "markdown", "source": "def total(v): return k() * v.sum()"},
    ]
    assert value(run({"a.ipynb": json.dumps({"cells": cells})})) == 12


def test_an_import_reaches_the_nearest_file_of_that_name(run):
    files = {f"{folder}/tools.py": "K = 5" for folder in ("a", "week1/old", "week2")}
    files |= {"week1/tools.py": "K = 2", "week1/code/a.py": "from tools import K\n" + TWICE}
    assert value(run(files)) == 12


def test_a_function_may_save_into_a_folder_that_the_hand_in_has(run):
    script = "import numpy as np\ndef total(v):\n  np.savetxt('out/v.txt', v)\n  return 12"
    assert value(run({"a.py": script, "out/keep.txt": ""})) == 12


@pytest.mark.slow
@pytest.mark.parametrize(
    "step", ["k{n} = k{before} + 1", "k{n} = k{before} + 1\n%env A=1\nprint 1"]
)
def test_twenty_thousand_chained_statements_load(run, step):
    count = 20_000 // (step.count("\n") + 1)
    chain = [step.format(n=n, before=n - 1) for n in range(1, count + 1)]
    assert value(run("\n".join(["k0 = 2", *chain, f"K = k{count} - {count}", TWICE]))) == 12


FORBID = ("statistics", "numpy.polyfit", "numpy.linalg", "numpy.matmul", "fractions.Fraction")
FORBID += ("numpy.std",)
CALLS = {
    "import statistics as s\ndef total(v): return s.mean(v)": "statistics",
    "from statistics import *\ndef total(v): return fmean(v)": "statistics",
    "from statistics import fmean as total": "statistics",
    "def total(v): return __import__('stat' + 'istics').mean(v)": "statistics",
    "import statistics\ndef total(v): return list(map(statistics.mean, [v]))": "statistics",
    "import statistics\nN = statistics.NormalDist()\ndef total(v): return N.cdf(1)": "statistics",
    "from tools import helper\ndef total(v): return helper(v)": "numpy.polyfit",
    "import numpy\ndef total(v): return getattr(numpy, 'poly' + 'fit')(v, v, 1)": "numpy.polyfit",
    "from numpy.linalg import norm\ndef total(v): return norm(v)": "numpy.linalg",
    "import numpy as np\ndef total(v): return np.matmul(v, v)": "numpy.matmul",
    "from fractions import Fraction as F\ndef total(v): return float(F(1))": "fractions.Fraction",
    "def total(v): return v @ v": "numpy.matmul",
    "def total(v):\n  a = v[None] * v[:, None]\n  a @= a\n  return a": "numpy.matmul",
    "def total(v): return v.std()": "numpy.std",
    "def total(v):\n  import numpy\n  return eval(' numpy.s' + 'td(v)')": "numpy.std",
    "def total(v):\n  exec('import statistics as s; s.mean(v)', {'v': v})": "statistics",
    "def total(v): return eval(compile('v.std()', 'f', 'eval'))": "numpy.std",
    "import numpy\ndef total(v): return list(map(getattr(numpy, 'std'), [v]))": "numpy.std",
    "import numpy\ndef total(v): return max([v], key=numpy.std)": "numpy.std",
    "def total(v):\n  k = 2\n  return eval('k * v.sum()')": None,
    "class A:\n  def __matmul__(s, o): return 1\ndef total(v): return A() @ A()": None,
    "import statistics\ndef total(v): return v.mean()\nprint(statistics.mean([1]))": None,
    "def total(v):\n  import statistics\n  return v.mean() if len(v) else statistics.mean(v)": None,
    "def polyfit(v): return v\ndef total(v): return polyfit(v)": None,
    "class A:\n  def __init__(s): super().__init__()\ndef total(v): return A(), 'linalg'": None,
}


@pytest.mark.parametrize("script", CALLS)
def test_a_forbidden_library_is_judged_by_what_runs(run, script):
    tools = "from numpy import polyfit as fit\ndef helper(v): return fit(v, v, 1)"
    result = run({"a.py": script, "tools.py": tools}, forbid=FORBID)
    assert result.returned[0].problem is None
    assert result.returned[0].forbidden == tuple(filter(None, [CALLS[script]]))


@pytest.mark.parametrize(
    ("body", "kind", "subject"),
    [
        ("raise NotImplementedError", "not_implemented", ""),
        ("return totl", "undefined_name", "totl"),
        ("import absent_library.part", "missing_library", "absent_library"),
        ("import numpy.absent_part", "library_version", "numpy"),
        ("from numpy import absent_name", "library_version", "numpy"),
        ("return np.alltrue(v)", "library_version", ""),
        ("return v.itemset(0, 1)", "library_version", "numpy"),
        ("import math; return math.yet_to_come(v)", "library_version", "math"),
        ("import math; return math.sqrtt(v)", "missing_member", "sqrtt"),
        ("return np.sqaure(v)", "missing_member", "sqaure"),
        ("from b import absent", "missing_member", ""),
        ("return total(v, extra=1)", "raised", ""),
        ("return v.iloc[0]", "wants_table", "iloc"),
        ("return float(v[:1])", "old_library", "numpy"),
        ("return np.array([np.ones(2), v])", "raised", ""),
    ],
)
def test_an_error_has_a_kind(run, body, kind, subject):
    result = run({"a.py": f"import numpy as np\ndef total(v):\n    {body}", "b.py": "K = 1"})
    problem = result.returned[0].problem
    assert (problem.kind, problem.location.line) == (kind, 3)
    assert problem.subject == subject or not subject


@pytest.mark.parametrize("line", ["import scipy; mean = scipy.mean", "from scipy import mean"])
def test_what_scipy_took_from_numpy_still_works_and_is_reported(run, line):
    result = run(f"{line}\ndef total(v): return 6 * mean(v)")
    assert (value(result), result.returned[0].old_names) == (12, ("scipy.mean",))


@pytest.mark.parametrize(
    "body",
    [
        "from numpy import absent_name",
        "open(Path(__file__).parent / 'data' / 'absent.txt')",
        "open(Path(__file__).parents[1] / 'absent.txt')",
        "raise ValueError([Path.cwd(), sys.executable, *sys.path])",
    ],
)
def test_no_folder_of_this_machine_is_in_a_message_or_a_print(run, tmp_path, body):
    script = "import sys, os, numpy\nfrom pathlib import Path\ndef total(v):\n"
    script += f"    print(__file__, os.getcwd(), numpy.__file__)\n    {body}"
    reply = run(script).returned[0]
    assert reply.printed.startswith("a.py ")
    for folder in (tmp_path.parent, sys.prefix, sys.base_prefix, "autograder"):
        assert str(folder) not in reply.printed + reply.problem.message


def test_a_snippet_repeats_a_call_as_it_was_made(tmp_path):
    total = "def total(v):\n    print(float(K * v[1]), v.shape, m)\n    return 1 / 0"
    cells = notebook("%matplotlib inline\nfrom b import K\ninput()", total, "K = 5")
    write_files(tmp_path, {"it's/a.ipynb": cells, "b.py": "K = 2"})
    candidate = Candidate("total", Location("it's/a.ipynb", 1, 3), 3)
    setup = Setup(candidate, ("column",), as_defined=True, old_library=True, globals=("m",))
    snippet = PYTHON.snippet(setup, ["v", "m"], [pack_argument(VECTOR), pack_argument(3)])
    command = [sys.executable, "-c", snippet]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.stdout == "4.0 (3, 1) 3\n"
    assert "line 3, in total" in done.stderr
