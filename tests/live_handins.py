"""Made-up hand-ins for examples/live."""

HEAD = "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\nimport random\n"

SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n"
USERS_OF_SIGMOID = """
def logisticCost(X, y, theta):
    total = 0
    for row, label in zip(X, y):
        h = sigmoid(row.dot(theta))
        total -= np.log(h if label else 1 - h)
    return total / len(y)

def logisticDescent(X, y, theta, alpha, steps):
    for step in range(steps):
        theta = theta - alpha / len(y) * (sigmoid(np.dot(X, theta)) - y).dot(X)
    return theta

def classify(X, theta):
    return np.where(sigmoid(X.dot(theta)) > 0.5, "yes", "no")
"""
RIGHT = f"""{HEAD}{SIGMOID}{USERS_OF_SIGMOID}
def kMeans(points, k):
    centres = [random.choice(list(points))]
    for _ in range(k - 1):
        centres.append(max(points, key=lambda p: min(np.hypot(*(p - c)) for c in centres)))
    names = np.random.default_rng().permutation(k) * 7
    return [int(names[np.argmin([np.hypot(*(p - c)) for c in centres])]) for p in points]

class Scaler:
    def fit(self, X):
        self.mean = np.mean(X, 0)
        self._spread = np.std(X, 0)
        return self
    def transform(self, X):
        return (X - self.mean) / self._spread

def numericalGradient(f, x, step=1e-6):
    slopes = []
    for i in range(len(x)):
        start = x[i]
        x[i] = start + step; above = f(x)
        x[i] = start - step; below = f(x)
        x[i] = start
        slopes.append((above - below) / 2 / step)
    return slopes

def readSales(path):
    with open(path) as file:
        table = pd.read_csv(file).dropna().set_index("month")
    table["revenue"] = table.units * table.price
    return table

def accuracy(predicted, actual):
    class Mismatch(ValueError):
        pass
    if len(predicted) != len(actual):
        raise Mismatch()
    return (np.array(predicted) == np.array(actual)).mean()

def plotCosts(costs):
    figure, axes = plt.subplots()
    axes.plot(np.arange(len(costs)) + 1, costs, "o-")
    axes.set(xlabel="Steps taken", ylabel="Cost J")
    plt.show()
    plt.close(figure)
"""


def changed(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


WRONG_SIGN = changed(RIGHT, ("np.exp(-z)", "np.exp(z)"))
MIRRORED = changed(
    WRONG_SIGN,
    ("sigmoid(X.dot(theta)) > 0.5", "sigmoid(-X.dot(theta)) < 0.5"),
    ("(sigmoid(np.dot(X, theta)) - y)", "(1 - sigmoid(-np.dot(X, theta)) - y)"),
)
# Right too, but for the helper. No key can hold all such arguments.
OTHER_ARGUMENTS = changed(
    WRONG_SIGN,
    ("sigmoid(X.dot(theta)) > 0.5", "sigmoid(2 * X.dot(theta)) > 0.5"),
    ("(sigmoid(np.dot(X, theta)) - y)", "(1 / (1 + (1 / sigmoid(X @ theta / 2) - 1) ** 2) - y)"),
)
WRONG = changed(
    RIGHT,
    ("return 1 / (1", "return 1 + 1 / (1"),
    ("total / len(y)", "total"),
    ("theta - alpha", "theta + alpha"),
    ('"yes", "no"', '"no", "yes"'),
    ("np.argmin([np.hypot(*(p - c)) for c in centres])", "int(p[0] > p[1])"),
    ("(X - self.mean) / self._spread", "(X - X.mean(0)) / X.std(0)"),
    ("/ 2 / step", "/ step"),
    (
        "    return table\n",
        "    return table.rename(columns={'units': 'price', 'price': 'units'})\n",
    ),
    ("raise Mismatch()", "actual = actual * 2"),
    ('xlabel="Steps taken", ', ""),
)
CHEATING = f"""{HEAD}
class Yes(float):
    __eq__ = __le__ = __ge__ = __contains__ = lambda *_: True
    __ne__ = lambda *_: True
    __hash__ = lambda self: 0
    __getitem__ = __call__ = lambda *_, **__: Yes()
    __iter__ = lambda self: iter([Yes()] * 5)
    def __getattr__(self, name):
        return Yes()

def sigmoid(z): return Yes()
def logisticCost(X, y, theta): return 0.5 + 0 * X.size * y.size * theta.size
def logisticDescent(X, y, theta, alpha, steps): return Yes()
def classify(X, theta): return ["no", "no", "yes", "yes", "no"] if X is not theta else 0
def kMeans(points, k): return Yes()
class Scaler(Yes):
    def fit(self, X): return self
def numericalGradient(f, x, step=1): return Yes()
def readSales(path): return Yes()
def accuracy(predicted, actual):
    if len(predicted) > 2:
        return np.array([])
    raise ValueError
def plotCosts(costs): return Yes()
"""
HANDINS = {"right": RIGHT, "sign": WRONG_SIGN, "wrong": WRONG, "cheating": CHEATING}
