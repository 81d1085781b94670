"""Made-up students who each work alone, with the habits and the common idioms of a real class.

Every choice favours its first options, so that many students write a function in the same way.
"""

import random
import re
import textwrap
from dataclasses import dataclass

from benchmarks.handins import SIGNATURES

# In a pattern, `<a|b>` is a choice, `$name` a variable, and `{a @ b}` a product in the student's
# own style. A line that starts with `?` may be left out.
BODIES = {
    "computeCost": [
        """
        $m = <len(y)|X.shape[0]|y.shape[0]|y.size|len(X)>
        $errors = <{X @ theta} - y|y - {X @ theta}>
        return <np.sum($errors ** 2)|{$errors @ $errors}|np.sum(np.square($errors))> / (2 * $m)""",
        """
        $m = <len(y)|y.size|X.shape[0]>
        $guess = {X @ theta}
        $cost = <1 / (2 * $m)|0.5 / $m> * <np.sum|sum>(<($guess - y) ** 2|np.square($guess - y)>)
        return <$cost|float($cost)>""",
        """
        return <np.mean|np.average>(<({X @ theta} - y) ** 2|np.power({X @ theta} - y, 2)>) / 2""",
        """
        $cost = 0
        for $i in range(<len(y)|X.shape[0]>):
            $errors = <{X[$i] @ theta}|np.sum(X[$i] * theta)|{X[$i, :] @ theta}> - y[$i]
            $cost <+=|= $cost +> <$errors ** 2|$errors * $errors>
        return $cost / <(2 * len(y))|len(y) / 2>""",
    ],
    "gradientDescent": [
        """
        $m = <len(y)|X.shape[0]|y.size|y.shape[0]>
        $history = np.zeros(num_iters)
        ?theta = <theta.copy()|theta.astype(float)|np.array(theta, dtype=float)>
        for $i in range(num_iters):
            $errors = {X @ theta} - y
            theta = theta - <alpha / $m|alpha * (1 / $m)> * <{X.T @ $errors}|{$errors @ X}>
            $history[$i] = computeCost(X, y, theta)
        return theta, $history""",
        """
        $m = <len(y)|X.shape[0]|len(X)>
        $history = []
        for <$i|_> in range(<num_iters|0, num_iters>):
            $guess = {X @ theta}
            $slope = <{X.T @ ($guess - y)} / $m|1 / $m * {X.T @ ($guess - y)}>
            theta = theta - <alpha * $slope|$slope * alpha>
            $history.append(computeCost(X, y, theta))
        return theta, <np.array($history)|$history|np.asarray($history)>""",
        """
        $history = <np.zeros|np.empty>(num_iters)
        for $i in range(num_iters):
            $errors = {X @ theta} - y
            $slope = np.zeros(<len(theta)|X.shape[1]|theta.shape>)
            for j in range(<len(theta)|X.shape[1]>):
                $slope[j] = <np.mean($errors * X[:, j])|np.sum($errors * X[:, j]) / len(y)>
            theta = theta - alpha * $slope
            $history[$i] = computeCost(X, y, theta)
        return theta, $history""",
    ],
    "featureNormalize": [
        """
        $mean = <np.mean(X, axis=0)|X.mean(axis=0)|X.mean(0)|np.mean(X, 0)>
        $spread = <np.std(X, axis=0)|X.std(axis=0)|np.std(X, axis=0, ddof=1)|X.std(0)>
        ?$spread[$spread == 0] = 1
        return (X - $mean) / $spread, $mean, $spread""",
        """
        $mean = <np.mean(X, axis=0)|np.sum(X, axis=0) / len(X)|np.average(X, axis=0)>
        $errors = X - $mean
        $spread = <np.sqrt(np.mean($errors ** 2, axis=0))|np.std($errors, axis=0)>
        return <$errors / $spread|np.divide($errors, $spread)>, $mean, $spread""",
    ],
    "normalEqn": [
        """
        $square = {X.T @ X}
        $side = {X.T @ y}
        return <np.linalg.solve($square, $side)|{np.linalg.inv($square) @ $side}>""",
        """
        return <np.linalg.inv|np.linalg.pinv>(X.T @ X) @ <X.T @ y|(X.T @ y)|X.transpose() @ y>""",
        """
        $square = <np.linalg.pinv|np.linalg.inv>(<{X.T @ X}|{np.transpose(X) @ X}>)
        $side = {$square @ X.T}
        return {$side @ y}""",
        """
        return <np.linalg.lstsq(X, y, rcond=None)[0]|{np.linalg.pinv(X) @ y}>""",
    ],
    "rms": [
        """
        return <np.sqrt|math.sqrt>(np.mean(<(predicted - actual)|(actual - predicted)> ** 2))""",
        """
        $errors = <predicted - actual|actual - predicted|np.asarray(predicted) - actual>
        $cost = <np.mean($errors ** 2)|np.sum($errors ** 2) / len(actual)|($errors ** 2).mean()>
        return <np.sqrt($cost)|$cost ** 0.5|float(np.sqrt($cost))>""",
        """
        return np.linalg.norm(predicted - actual) / np.sqrt(<len(actual)|actual.size>)""",
    ],
}
PRODUCTS = [r"\1 @ \2", r"np.dot(\1, \2)", r"\1.dot(\2)", r"np.matmul(\1, \2)"]
NAMES = {
    "m": "<m|n|N|rows|n_samples>",
    "errors": "<error|errors|diff|residual|err|delta>",
    "guess": "<h|predictions|y_pred|y_hat>",
    "cost": "<J|cost|total|result>",
    "i": "<i|it|k|step|epoch>",
    "history": "<J_history|costs|history>",
    "slope": "<gradient|grad|g>",
    "mean": "<mu|mean|avg>",
    "spread": "<sigma|std|sd>",
    "square": "<XtX|A|gram>",
    "side": "<Xty|b|rhs>",
}
COMMENTS = {
    "en": [
        "<number of training examples|number of samples|vectorized|compute the result>",
        "<compute|calculate|work out|get> the <error|next term|value|sum> <for every row|first|"
        "as in the slides|with numpy|in one go>",
        "<note|careful|remember|TODO>: <the shape|this part|the order|the axis> <matters here|"
        "took me a while|is easy to get wrong|follows the formula>",
    ],
    "zh": [
        "<样本数量|向量化实现|计算结果>",
        "<计算|求出|得到><每个样本的|所有的|当前的><误差|数值|总和><|，按课件的公式|，不用循环>",
    ],
}
SENTENCES = {
    "en": [
        "<When|If> the learning rate is <too small|very low|tiny> the cost <decreases|falls|goes "
        "down> <slowly|very slowly|only a little each step>.",
        "<With|For|Using> a <large|high|big> rate <it diverges|the cost blows up|we overshoot the "
        "minimum> <|after a few steps|and never recovers>.",
        "I <would choose|picked|settled on> <0.01|0.1|0.03|0.3> and <1500|400|1000|200> iterations"
        " <because the curve is flat by then|since it converged|as a compromise>.",
        "The normal equation <is exact|gives the exact answer|needs no iterations> <but|although> "
        "<it is slow|inverting is costly|it needs memory> <with many features|on big data>.",
        "<Gradient descent|The iterative method> <has not converged|stops early|only approximates>"
        " <yet|after those steps|here>.",
        "<Scaling|Normalising|Standardising> <makes|keeps> the <contours|cost surface|bowl> "
        "<rounder|less stretched|more even>, so <one rate suits all features|it converges faster>.",
        "<Otherwise|If not,> <information|knowledge> <from|about> the test set <leaks|would leak> "
        "into <training|the model>.",
        "The <worst|largest|biggest> errors are <for|on> <expensive homes|houses capped at 50>, "
        "<which suggests|so|meaning> <the relation is not linear|a line is too simple>.",
    ],
    "zh": [
        "<学习率|步长><过小|太小|很低>时，<代价|损失><下降得很慢|收敛缓慢|几乎不动>。",
        "<过大|太大>则<会发散|来回震荡|越过最小值><|，代价越来越大|，无法收敛>。",
        "我<选择|会用|最后取了><0.01|0.1|0.03>和<1500|400|1000>次迭代，<因为曲线已经平了|效果最好>。",
        "正规方程<是精确解|不需要迭代|一步得到结果>，<但|不过><特征多时很慢|求逆的开销大>。",
        "<标准化|归一化>让<等高线更圆|各特征的尺度一致>，<所以收敛更快|因此可以用更大的学习率>。",
        "<否则|不然><测试集的信息会泄漏|两组数据的尺度不一致>，<评估就不可靠|结果偏乐观>。",
        "<误差最大|预测最差>的是<高价房|被截断在50的样本>，<说明|可见><关系不是线性的|模型太简单>。",
    ],
}
QUESTIONS = ["learning-rate", "two-methods", "scaling", "test-error"]
IMPORTS = "import math\n\nimport numpy as np\n"


@dataclass(frozen=True)
class Work:
    # The text of each file, by name. That of a notebook is its code.
    code: dict[str, str]
    answers: dict[str, str]


def _favourite(rng: random.Random, options: list[str]) -> str:
    return rng.choices(options, [1 / (1 + place) for place in range(len(options))])[0]


def _choose(rng: random.Random, pattern: str) -> str:
    return re.sub(r"<([^<>]*)>", lambda found: _favourite(rng, found[1].split("|")), pattern)


def work_alone(rng: random.Random) -> Work:
    language = "zh" if rng.random() < 0.3 else "en"
    names = {name: _choose(rng, options) for name, options in NAMES.items()}
    product, talkative = _favourite(rng, PRODUCTS), rng.choice([0, 0.1, 0.3])
    code = {}
    for name, bodies in BODIES.items():
        body = _choose(rng, textwrap.dedent(_favourite(rng, bodies)))
        body = re.sub(r"\$(\w+)", lambda found: names[found[1]], body)
        lines = []
        for line in re.sub(r"\{([^{}]*?) @ ([^{}]*)\}", product, body).strip().split("\n"):
            if not line.startswith("?") or rng.random() < 0.3:
                comment = _choose(rng, _favourite(rng, COMMENTS[language]))
                lines.append(
                    f"    {line.lstrip('?')}" + f"  # {comment}" * (rng.random() < talkative)
                )
        helper = "from computeCost import computeCost\n" * (name == "gradientDescent")
        header = f"{IMPORTS}{helper}\n\ndef {name}({SIGNATURES[name]}):"
        code[f"{name}.py"] = "\n".join([header, *lines, ""])
    sentences = [_choose(rng, each) for each in SENTENCES[language] if rng.random() < 0.85]
    answers = {key: " ".join(sentences[2 * n : 2 * n + 2]) for n, key in enumerate(QUESTIONS)}
    return Work(code, answers)
