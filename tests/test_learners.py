"""Made-up hand-ins in the ways that learners really write, whole repositories among them.

All of their mathematics is right, and so is the contract of each function.
"""

from textwrap import indent

import pytest
from styles import notebook, write_files

COST = """def computeCost(X, y, theta):
    m = y.size
    return np.sum(np.square(X.dot(theta) - y)) / (2 * m)
"""
DESCENT = """def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = []
    for i in range(num_iters):
        theta = theta - (alpha / y.size) * X.T.dot(X.dot(theta) - y)
        J_history.append(computeCost(X, y, theta))
    return theta, J_history
"""
NORMALIZE = """def featureNormalize(X):
    mu, sigma = np.mean(X, axis=0), np.std(X, axis=0)
    return (X - mu) / sigma, mu, sigma
"""
EQUATION = "def normalEqn(X, y):\n    return np.linalg.pinv(X.T @ X) @ X.T @ y\n"
RMS = "def rms(predicted, actual):\n    return np.sqrt(np.mean((predicted - actual) ** 2))\n"
NUMPY = "import numpy as np\n"
LATER_THREE = NORMALIZE + EQUATION + RMS
ALL_FIVE = COST + DESCENT + LATER_THREE
ENDLESS_RUN = "gradientDescent(np.ones((9, 2)), np.ones(9), np.zeros(2), 0.01, 10**10)"

COURSE_NOTEBOOK = notebook(
    "import os\nimport numpy as np\nfrom matplotlib import pyplot\n"
    "from mpl_toolkits.mplot3d import Axes3D\nimport utils\ngrader = utils.Grader()\n"
    "%matplotlib inline",
    "data = np.loadtxt(os.path.join('Data', 'ex1data1.txt'), delimiter=',')\n"
    "X, y = data[:, 0], data[:, 1]\nm = y.size",
    "?pyplot.plot",
    COST,
    "grader[2] = computeCost\ngrader.grade()",
    DESCENT,
    f"theta, J_history = {ENDLESS_RUN}",
    NORMALIZE,
    COST.replace("Cost", "CostMulti"),
    DESCENT.replace("Descent", "DescentMulti").replace("Cost", "CostMulti"),
    EQUATION,
    RMS,
    "rms = np.sqrt(np.mean((X @ theta - y) ** 2))",
)
LOGISTIC = """import numpy as np
def sigmoid(z):
    return 1 / (1 + np.exp(-z))
def costFunction(theta, X, y):
    h = sigmoid(X @ theta)
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h)), X.T @ (h - y) / len(y)
def gradientDescent(X, y, theta, alpha, num_iters):
    for i in range(num_iters):
        theta = theta - alpha * costFunction(theta, X, y)[1]
    return theta, []
"""
SUPPLIED = NUMPY + "def featureNormalize(X):\n    return X / X.max(0), 0, X.max(0)\n"
ANIMATED = DESCENT.replace(
    "    return",
    "        clear_output(wait=True)\n        fig, (left, right) = plt.subplots(1, 2)\n"
    "        left.scatter(data.population, data.profit)\n        right.plot(J_history)\n"
    "        plt.savefig(f'frames/{i}.png'); plt.show(); time.sleep(0.5)\n    return",
)
MODEL = """import numpy as np
class Model:
    def __init__(self, path):
        self.data = np.loadtxt(path)
    @staticmethod
    def compute_cost(X, y, theta):
        return np.mean((X @ theta - y) ** 2) / 2
    def gradient_descent(self, X, y, theta, alpha, steps):
        self.hist = []
        for _ in range(steps):
            theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
            self.hist.append(self.compute_cost(X, y, theta))
        return theta, self.hist
"""


def before_each_step(line):
    return ALL_FIVE.replace("        theta = theta -", f"        {line}\n        theta = theta -")


HANDINS = {
    "course notebook": {"Exercise1/exercise1.ipynb": COURSE_NOTEBOOK},
    "course repository": {
        "Exercise1/exercise1.ipynb": COURSE_NOTEBOOK,
        "Exercise1/utils.py": "import sys\nsys.path.append('..')\nfrom submission import Base",
        "Exercise2/exercise2.ipynb": notebook(LOGISTIC),
        "Exercise5/utils.py": SUPPLIED,
        "Exercise7/utils.py": SUPPLIED,
        "Exercise8/exercise8.ipynb": notebook("def cofiCostFunc(p): return p"),
    },
    "a file for each function in each week": {
        "ex1/computeCost.py": NUMPY + COST,
        "ex1/gradientDescent.py": "from computeCost import *\n" + DESCENT,
        "ex1/featureNormalize.py": NUMPY + NORMALIZE,
        "ex1/normalEqn.py": NUMPY + EQUATION,
        "ex1/rms.py": NUMPY + RMS,
        "ex1/ex1.py": "from gradientDescent import *\nprint 'Running'\nraw_input()",
        "ex0/computeCost.py": "def computeCost(X, y, theta):\n    return 1",
        "ex2/costFunction.py": LOGISTIC,
        "ex5/featureNormalize.py": SUPPLIED,
    },
    "a function's name is reused for a long run's result": {
        "lab.py": NUMPY + ALL_FIVE.replace("computeCost", "cost") + f"g, cost = {ENDLESS_RUN}"
    },
    "NumPy is imported with a fallback": {
        "lab.py": "try:\n    import cupy as np\nexcept ImportError:\n    import numpy as np\n"
        f"{ALL_FIVE}np.save('theta', {ENDLESS_RUN})"
    },
    "a constant is set in the driver": {
        "lab.py": NUMPY
        + ALL_FIVE.replace("(2 * m)", "(TWO * m)")
        + f"if __name__ == '__main__':\n    TWO = np.float64(2)\n    theta = {ENDLESS_RUN}"
    },
    "the driver shadows a constant": {
        "lab.py": f"{NUMPY}k = 2\n"
        + ALL_FIVE.replace("(2 * m)", "(k * m)")
        + "if __name__ == '__main__':\n    k = 10"
    },
    "a cell starts with a stray space": {"a.ipynb": notebook(f" {NUMPY}import os", ALL_FIVE)},
    "animated": {
        "a.ipynb": notebook(
            f"{NUMPY}import time, pandas as pd, matplotlib.pyplot as plt\n"
            "from IPython.display import clear_output\ndata = pd.read_csv('/content/ex1.txt')",
            COST + ANIMATED + LATER_THREE,
        )
    },
    "methods": {"model.py": "import matplotlib.pyplot as plt\n" + MODEL + LATER_THREE},
    "compiled by an absent library": {
        "lab.py": f"{NUMPY}from numba import njit\n" + ALL_FIVE.replace("def ", "@njit\ndef ")
    },
    "pylab's NumPy": {"lab.py": "import matplotlib.pylab as np\n" + ALL_FIVE},
    "an older version is imported over it": {
        "lab.py": NUMPY + ALL_FIVE + "from helpers import *",
        "helpers.py": "def rms(a, b): pass",
    },
    "all inside a try block": {
        "lab.py": f"try:\n    {NUMPY}    open('gone.txt')\n{indent(ALL_FIVE, '    ')}"
        "except OSError:\n    pass"
    },
    "a notebook with an awkward name is run": {
        "1 my-tools.ipynb": notebook(f">>> {NUMPY}", COST),
        "main.ipynb": notebook('%run "./1 my-tools.ipynb"', DESCENT, LATER_THREE),
    },
    "a cell writes the module that it imports": {
        "a.ipynb": notebook(
            f"%%writefile tools.py\n{NUMPY}{COST}",
            "import tools",
            DESCENT.replace("computeCost", "tools.computeCost") + LATER_THREE,
        )
    },
    "a package offers its modules' functions": {
        "ml/__init__.py": "from .cost import computeCost",
        "ml/cost.py": NUMPY + COST,
        "main.py": f"{NUMPY}import ml.cost\n{DESCENT.replace('comp', 'ml.comp')}{LATER_THREE}",
    },
    "math's names are imported later": {
        "a.ipynb": notebook(
            "from numpy import *",
            ALL_FIVE.replace("np.std(X, axis=0)", "sqrt(var(X, axis=0))").replace("np.", ""),
            "from math import *",
        )
    },
    "another week has a file named like a library": {
        "ex1/lab.py": f"{NUMPY}import copy\n{before_each_step('theta = copy.copy(theta)')}",
        "ex7/copy.py": "print(1)",
    },
    "a default needs data that is absent": {
        "lab.py": NUMPY
        + before_each_step("theta = kind(theta)").replace(
            "num_iters):\n    J", "num_iters=len(data), *, kind=np.asarray, test=data):\n    J"
        )
    },
    "it pauses to be watched": {
        "lab.py": f"{NUMPY}import sys, time\n"
        + before_each_step("sys.stdout.buffer.write(b'.'); time.sleep(0.5); input('Press enter')")
    },
    "it updates a figure that the driver made": {
        "lab.py": f"{NUMPY}import matplotlib.pyplot as plt\nfig, ax = plt.subplots()\n"
        "line, = ax.plot(np.loadtxt('gone.txt'))\n"
        + before_each_step("line.set_ydata(X @ theta); fig.canvas.draw()")
    },
    "it prepares a plot from a column that some inputs lack": {
        "lab.py": f"{NUMPY}import os, matplotlib.pyplot as plt\n"
        + before_each_step("a = X[:, 9]; b = a.max(); os.mkdir('plots'); plt.scatter(a, b)")
    },
    "an assignment fills in a stub": {
        "lab.py": NUMPY
        + ALL_FIVE.replace("def rms", "def gap")
        + "def rms(predicted, actual):\n    raise NotImplementedError\nrms = gap"
    },
}


@pytest.mark.parametrize("name", HANDINS)
def test_it_scores_100(grader, tmp_path, name):
    scorecard = grader.mark(write_files(tmp_path, HANDINS[name]))
    assert [each for each in scorecard.exercises if each.status != "passed"] == []
    assert scorecard.score == 100
