// The second report's wording, as tr[English][Chinese]. Its numbers come from experiments.py.
#import "/lab.typ": *

#show: report.with(
  title: tr("Lab report: Regression in practice", "实验报告：线性回归的实践"),
  hours: 4,
  kind: tr[Design and analysis][设计与分析],
  software: tr[Python, NumPy, Matplotlib, scikit-learn][Python、NumPy、Matplotlib、scikit-learn],
)

#let steps = tr[Steps][迭代次数]
#let errors = (tr[Training RMS][训练集 RMS], tr[Test RMS][测试集 RMS])
#let error-cells(run, digits) = ("training", "test").map(key => value(run, key, digits: digits))
#let blew-up(fit) = if gap-in(fit, "diverged") != none [—] else if fit.diverged in (false, 0, 0.0) {
  tr[no][否]
} else { strong(tr[yes][是]) }

= #tr[Aims][实验目的]

+ #tr[Let the data decide when descent stops and which learning rate it uses.][根据数据确定梯度下降的停止时机和学习率。]
+ #tr[Compare stochastic with batch descent, and three ways to scale features.][比较随机梯度下降与批量梯度下降，以及三种特征缩放方法。]
+ #tr[Fit curves with polynomial features, and recognise overfitting.][用多项式特征拟合曲线，识别过拟合。]
+ #tr[Judge a model by $R^2$, by its residuals, and on rows that it has not seen.][用 $R^2$、残差和未参与训练的数据评价模型。]

= #tr[Principle][实验原理]

#tr[
  The cost $J$ is half the mean squared error. *Batch* descent steps against its gradient, and is
  stopped when $J$ rises, falls by no more than a tolerance, or reaches a target. A learning rate
  $alpha$ is found by tripling a small one until a short trial fails to lower $J$. *Stochastic*
  descent steps on one example at a time:
][
  代价 $J$ 是均方误差的一半。*批量*梯度下降沿其负梯度方向迭代，当 $J$ 上升、降幅不超过容差或达到目标值时停止。学习率 $alpha$ 从较小的值起逐次乘以 3，直到短程试验不能使 $J$ 下降为止。*随机*梯度下降每步只用一个样本：
]
$ theta arrow.l theta - alpha (theta^top x^((i)) - y^((i))) x^((i)). $
#tr[
  A feature can be scaled by its standard deviation $sigma$, or by its range, as in *min–max
  scaling* and *mean normalisation*:
][特征可以按标准差 $sigma$ 缩放，也可以按极差缩放，后者包括*最小-最大缩放*和*均值归一化*：]
$ (x - mu) / sigma, wide (x - x_min) / (x_max - x_min), wide (x - mu) / (x_max - x_min). $
#tr[
  With the features $x, x^2, dots, x^d$, a linear model fits a curve. Its quality is summed up by
][以 $x, x^2, dots, x^d$ 为特征，线性模型即可拟合曲线。拟合优度可表示为]
$ R^2 = 1 - "SSE" / "SST", wide "SSE" = sum (y - hat(y))^2, wide "SST" = sum (y - macron(y))^2. $
#tr[
  With $"SSR" = sum (hat(y) - macron(y))^2$, the optimum has $"SST" = "SSR" + "SSE"$. More features
  never raise the training error, so a model is judged on test rows that played no part in it.
][
  记 $"SSR" = sum (hat(y) - macron(y))^2$，则在最优解处有 $"SST" = "SSR" + "SSE"$。增加特征不会使训练误差上升，因此须用完全未参与建模的测试集评价模型。
]

= #tr[Content][实验内容]

#tr[
  Nine functions are written and used in seven experiments. Descent starts from $theta = 0$.
  scikit-learn supplies the z-scores in sections 4.2 to 4.4, the exact fits, their residuals, and
  the errors of the curves. Every other result comes from these functions.
][
  编写九个函数，并用它们完成七项实验。梯度下降均从 $theta = 0$ 开始。4.2 至 4.4 节的标准化特征、各精确解及其残差，以及曲线拟合的误差由 scikit-learn 算出，其余结果均来自这些函数。
]

#checks-table((
  descendUntil: tr[batch descent with a stopping rule][带停止条件的批量梯度下降],
  findLearningRate: tr[a learning rate, by tripling][逐次乘以 3 搜索学习率],
  stochasticDescent: tr[one step for each example][每个样本迭代一步],
  minMaxScale: tr[features from 0 to 1][把特征缩放到 0 至 1],
  meanNormalize: tr[features of mean 0 and range 1][均值为 0、极差为 1 的特征],
  polyFeatures: tr[the powers of a feature][特征的各次幂],
  rSquared: tr[$R^2$, SST, SSR and SSE][$R^2$、SST、SSR 和 SSE],
  trainTestSplit: tr[training and test sets][划分训练集与测试集],
  evaluateModel: tr[a model's error on both][模型在两者上的误差],
))

= #tr[Results][实验结果]

== #tr[When to stop][何时停止]

#tr[Descent fits the food trucks' profits (`ex1data1.txt`) under four rules, each with a tolerance of $10^(-6)$. ][在四种设置下拟合餐车利润（`ex1data1.txt`），容差均为 $10^(-6)$。]#origin("ex1data1")

#tabulate(
  tr[Where each run stopped.][各次运行的停止位置],
  ($alpha$, tr[Target][目标值], tr[Limit][次数上限], steps, $theta_0$, $theta_1$, $J$, tr[Diverged][是否发散]),
  results.stopping.map(run => (
    [#run.alpha], [#run.target], num(run.max_iters, digits: 0), value(run.fit, "steps", digits: 0),
    value(run.fit, "theta", 0), value(run.fit, "theta", 1), value(run.fit, "J"), blew-up(run.fit),
  )),
  about: results.stopping.map(run => run.fit),
)

#let r = results.flat_curve
#tr[The Portland houses (`ex1data2.txt`) are then fitted unscaled, with $alpha = 10^(-8)$ and a tolerance of 100. ][再用未缩放的特征拟合波特兰房价（`ex1data2.txt`），取 $alpha = 10^(-8)$，容差为 100。]#origin("ex1data2")

#tabulate(
  tr[Descent on unscaled features, beside the optimum.][未缩放特征上的梯度下降与最优解],
  ([], steps, $theta_0$, $theta_1$, $theta_2$, $J$),
  (
    (tr[Descent][梯度下降], value(r.fit, "steps", digits: 0), ..range(3).map(j => value(r.fit, "theta", j, digits: 2)), value(r.fit, "J")),
    ([scikit-learn], [], ..r.optimum.theta.map(num.with(digits: 2)), num(r.optimum.J)),
  ),
  about: (r.fit,),
)
#plot("flat_curve", tr("The cost on unscaled features.", "未缩放特征上的代价"))

== #tr[Finding a learning rate][搜索学习率]

#tr[
  `housing.txt` (Harrison and Rubinfeld, 1978) describes 506 Boston districts. Its feature B encodes
  a racist assumption, and is kept only for comparison with the classic lab. On its z-scores, trials
  of 10 steps from $alpha = 0.001$ choose $alpha$ = *#value(results.rate_search, "rate", digits: 3)*.
][
  `housing.txt`（Harrison 与 Rubinfeld，1978）给出波士顿 506 个街区的数据，其中特征 B 含有种族歧视性的假设，保留它只是为了与经典实验对照。在标准化特征上从 $alpha = 0.001$ 起搜索，每次试验迭代 10 次，选得 $alpha$ = *#value(results.rate_search, "rate", digits: 3)*。
]
#plot("rate_search", tr("The cost at the end of each trial.", "各次试验结束时的代价"))

== #tr[Stochastic and batch descent][随机梯度下降与批量梯度下降]

#let r = results.stochastic
#tr[
  Each method makes #study.epochs passes over the same data: stochastic descent with
  $alpha = #study.stochastic_rate$ and a new shuffle for each pass, and batch descent with $alpha = #r.batch_rate$.
][
  两种方法各遍历同一数据 #study.epochs 轮：随机梯度下降取 $alpha = #study.stochastic_rate$，每轮重新打乱顺序；批量梯度下降取 $alpha = #r.batch_rate$。
]
#tabulate(
  tr[The mean loss in a stochastic epoch, and the cost after a batch one.][随机梯度下降各轮的平均损失，与批量梯度下降各轮后的代价],
  ([], tr[First epoch][第一轮], tr[Last epoch][最后一轮], tr[Diverged][是否发散]),
  ((tr[Stochastic][随机], r.stochastic, "means"), (tr[Batch][批量], r.batch, "J_history")).map(
    ((name, fit, key)) => (name, value(fit, key, 0), value(fit, key, -1), blew-up(fit)),
  ),
  about: (r.stochastic, r.batch),
)
#plot("stochastic", tr("The loss at each stochastic step, and both methods by epoch.", "随机梯度下降每步的损失，以及两种方法的逐轮对比"))

== #tr[Three scalings][三种特征缩放]

#let r = results.scalings
#tr[
  Each scaling of the housing data gets its own learning rate, from trials of 50 steps. Descent then
  runs until $J <= #r.target$, for at most 2,000 steps.
][对房价数据的每种缩放分别搜索学习率（每次试验迭代 50 次），再迭代至 $J <= #r.target$，最多 2,000 次。]
#tabulate(
  tr[The work that each scaling needs.][各种缩放所需的迭代次数],
  (tr[Scaling][缩放方法], $alpha$, steps, tr[Final $J$][最终的 $J$], tr[Diverged][是否发散]),
  (tr[Min–max][最小-最大], tr[Mean normalisation][均值归一化], tr[Z-scores][标准化]).zip(r.runs.values()).map(
    ((name, run)) => (name, value(run, "rate", digits: 3), value(run, "steps", digits: 0), value(run, "J"), blew-up(run)),
  ),
  about: r.runs.values(),
)
#plot("scalings", tr("The cost under each scaling. A dot marks the stop.", "各种缩放下的代价（圆点为停止位置）"))

== #tr[Fitting curves][曲线拟合]

#let r = results.curves
#tr[
  The data is generated: $y = 3000 x - x^2$ plus Gaussian noise of deviation 100,000, for $x$ from
  500 to 2500. There are #study.curve_points training points and 200 test points.
][
  数据按 $y = 3000 x - x^2$ 加上标准差为 100,000 的高斯噪声生成，$x$ 取 500 至 2500。训练点 #study.curve_points 个，测试点 200 个。
]
#tabulate(
  tr[The error of each form.][各种形式的误差],
  (tr[Features][特征], ..errors),
  (
    ..r.by_degree.enumerate(start: 1).map(((d, fit)) => (tr[Degree #d][#d 次多项式], ..error-cells(fit, 0))),
    (tr[$x$ and its root][$x$ 及其平方根], ..error-cells(r.square_root, 0)),
  ),
  about: r.by_degree,
)
#plot("curves", tr("Three of the fits, and the error by degree.", "三条拟合曲线，以及误差随次数的变化"))

== #tr[Goodness of fit][拟合优度]

#let r = results.r_squared
#tr[
  The squared correlation of population and profit is $r^2 = #num(r.correlation_squared)$, to
  compare with the best line's $R^2$.
][人口与利润的相关系数的平方为 $r^2 = #num(r.correlation_squared)$，可与最优直线的 $R^2$ 对照。]
#tabulate(
  tr[$R^2$ and the sums of squares.][$R^2$ 与各平方和],
  ([], $R^2$, [SSR], [SSE], [SSR + SSE], [SST]),
  (
    best_line: tr[Food trucks, best line][餐车，最优直线],
    guess: tr[Food trucks, $theta = (-1, 1)$][餐车，$theta = (-1, 1)$],
    housing: tr[Boston, best fit][波士顿房价，最优解],
  ).pairs().map(((key, name)) => (
    name, value(r.at(key), "R2"), value(r.at(key), "SSR", digits: 1), value(r.at(key), "SSE", digits: 1),
    value(r.sums.at(key), "sum", digits: 1), value(r.at(key), "SST", digits: 1),
  )),
  about: (r.best_line, r.guess, r.housing),
)
#plot("residuals", tr("The residuals of scikit-learn's fit to the Boston prices.", "scikit-learn 拟合波士顿房价的残差"))

== #tr[Training and test error][训练误差与测试误差]

#let r = results.splits
#tr[
  The housing data is shuffled #r.runs.len() times, and split into #study.training_rows training and
  #r.test_rows test rows. Each model takes 100 steps with $alpha = 0.05$.
][
  把房价数据按 #r.runs.len() 种方式打乱，各分为 #study.training_rows 行训练集和 #r.test_rows 行测试集。每个模型取 $alpha = 0.05$，迭代 100 次。
]
#tabulate(
  tr[The RMS error, in \$1000s.][均方根误差（千美元）],
  ([], ..errors),
  ((tr[First shuffle][第一种打乱方式], ..error-cells(r.runs.first(), 4)), (tr[Mean of all][全部的平均值], ..error-cells(r.mean, 4))),
  about: (r.runs.first(), r.mean),
)
#plot("splits", tr("Both errors for each shuffle.", "各种打乱方式下的两种误差"))

= #tr[Discussion][思考与讨论]

#discussion()
