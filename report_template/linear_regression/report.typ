// The report's wording. tr[English][Chinese] picks the language; results is what experiments.py returned.
#import "/lab.typ": *

#show: report.with(
  title: tr("Lab report: Linear regression", "实验报告：线性回归"),
  hours: 4,
  kind: tr[Verification and design][验证与设计],
  software: tr[Python, NumPy, pandas, Matplotlib, scikit-learn][Python、NumPy、pandas、Matplotlib、scikit-learn],
)

#let methods = ("descent", "normal_equation", "scikit_learn")
#let method-names = (tr[Gradient descent][梯度下降], tr[Normal equation][正规方程], [scikit-learn])
#let diverged(fit) = fit.at("diverged", default: false)
#let unless-diverged(fit, cell) = if diverged(fit) { emph(tr[diverged][发散]) } else { cell }
#let weight(fit, j, digits: 4) = unless-diverged(fit, value(fit, "theta", j, digits: digits))
#let error(run, part) = unless-diverged(run.fit, value(run.rms, part))

= #tr[Aims][实验目的]

+ #tr[Understand linear regression with one feature and with many, and its least-squares cost.][理解一元与多元线性回归模型及其最小二乘代价函数。]
+ #tr[Implement batch gradient descent and the normal equation, and compare what they find.][实现批量梯度下降和正规方程，并比较两者的结果。]
+ #tr[See how feature scaling, the learning rate and the number of iterations affect convergence.][观察特征缩放、学习率和迭代次数对收敛的影响。]
+ #tr[Judge a model by its error on data that it was not trained on.][学会用未参与训练的数据评价模型。]

= #tr[Principle][实验原理]

#tr[
  Linear regression is supervised learning of a continuous value. It models the target as
  $y = theta^top x + epsilon$, where $x_0 = 1$ and the errors $epsilon$ are independent and
  Gaussian with mean zero. With $m$ examples as the rows of $X$, least squares chooses the $theta$
  that minimises the cost
][
  线性回归是预测连续值的监督学习方法。其模型为 $y = theta^top x + epsilon$，其中 $x_0 = 1$，误差 $epsilon$ 相互独立，且服从均值为零的高斯分布。把 $m$ 个样本按行排成矩阵 $X$，最小二乘法选取使下列代价最小的 $theta$：
]
$ J(theta) = 1 / (2 m) sum_(i=1)^m (theta^top x^((i)) - y^((i)))^2. $
#tr[
  $J$ is convex, so any local minimum is the global one. *Batch gradient descent* approaches it in
  steps scaled by the learning rate $alpha$, and the *normal equation* gives it at once:
][
  $J$ 是凸函数，局部极小值就是全局最小值。*批量梯度下降*以学习率 $alpha$ 逐步逼近它，*正规方程*则直接求出它：
]
$ theta arrow.l theta - alpha / m X^top (X theta - y), wide theta = (X^top X)^(-1) X^top y. $
#tr[
  Descent is slow when features differ in scale, so each is *normalised* with its mean $mu_j$ and
  standard deviation $sigma_j$ over the training rows. Predictions $hat(y)$ are judged by their
  *root mean square error*, which has the units of $y$:
][
  各特征的尺度相差悬殊时，梯度下降很慢，因此先用训练集的均值 $mu_j$ 和标准差 $sigma_j$ 做*标准化*。预测值 $hat(y)$ 的好坏用*均方根误差*衡量，其单位与 $y$ 相同：
]
$ x_j arrow.l (x_j - mu_j) / sigma_j, wide "RMS" = sqrt(1 / m sum_(i=1)^m (hat(y)^((i)) - y^((i)))^2). $

= #tr[Content][实验内容]

#tr[
  Five functions are written and used in five experiments: profit from a city's population; height
  from age; a house's price from its size and bedrooms; Boston house prices from 13 features, with a
  test set; and a study of the learning rate and the number of iterations. Apart from
  scikit-learn's, every fit, cost and error below comes from these functions. Descent starts from
  $theta = 0$ unless stated.
][
  编写五个函数，并用它们完成五项实验：由城市人口预测利润；由年龄预测身高；由面积和卧室数预测房价；由 13 个特征预测波士顿房价并在测试集上评价；研究学习率和迭代次数的影响。除 scikit-learn 的结果外，下文的参数、代价和误差均由这些函数算出。若无说明，梯度下降均从 $theta = 0$ 开始。
]

#checks-table((
  computeCost: tr[the cost $J(theta)$][代价 $J(theta)$],
  gradientDescent: tr[$theta$ by batch descent][用批量梯度下降求 $theta$],
  featureNormalize: tr[z-scores, $mu$ and $sigma$][标准化特征及 $mu$、$sigma$],
  normalEqn: tr[$theta$ by the normal equation][用正规方程求 $theta$],
  rms: tr[the RMS error][均方根误差],
))

= #tr[Results][实验结果]

== #tr[Food trucks: one feature][餐车利润：一元线性回归]

#let r = results.food_trucks
#tr[
  `ex1data1.txt` gives the population of #int(r.summary.count.first()) cities, in 10,000s, and a
  food truck's profit in each, in \$10,000s.
][`ex1data1.txt` 给出 #int(r.summary.count.first()) 个城市的人口（万人）和餐车在当地的利润（万美元）。]#origin("ex1data1")

#let by-column(columns) = (tr[Population][人口], tr[Profit][利润]).enumerate().map(
  ((j, name)) => (name, ..columns.map(column => num(column.at(j)))),
)
#tabulate(
  tr[The first five rows.][数据的前五行],
  (tr[Row][行号], [1], [2], [3], [4], [5]),
  by-column(r.first_rows),
)
#tabulate(
  tr[Summary statistics.][描述统计],
  ([], tr[Mean][均值], tr[Std. dev.][标准差], tr[Least][最小值], [25%], tr[Median][中位数], [75%], tr[Greatest][最大值]),
  by-column(("mean", "std", "min", "25%", "50%", "75%", "max").map(key => r.summary.at(key))),
)
#plot("trucks_data", tr("Profit against population.", "利润与人口的散点图"))

#tr[
  A column of ones is added to make $X$, and the profits are $y$. The cost at $theta = 0$ is
  *#value(r.cost_at_zero, "J")*. Descent takes #num(r.iterations, digits: 0) steps with
  $alpha = #r.alpha$.
][
  在人口一列前添加全 1 列得到 $X$，利润为 $y$。$theta = 0$ 时的代价为 *#value(r.cost_at_zero, "J")*。梯度下降取 $alpha = #r.alpha$，迭代 #num(r.iterations, digits: 0) 次。
]

#tabulate(
  tr[The fitted line and its predictions, by three methods.][三种方法的拟合结果与预测],
  ([], ..method-names),
  (
    ..range(2).map(j => ($theta_#j$, ..methods.map(m => weight(r.at(m), j)))),
    (tr[Cost $J$][代价 $J$], ..methods.map(m => unless-diverged(r.at(m), value(r.costs.at(m), "J")))),
    ..r.populations.enumerate().map(((i, people)) => (
      tr[Profit with #num(people, digits: 0) people (\$)][人口 #num(people, digits: 0) 时的利润（美元）],
      ..methods.map(m => unless-diverged(r.at(m), value(r.profits.at(m), "dollars", i, digits: 2))),
    )),
  ),
  about: (r.cost_at_zero, r.descent, r.normal_equation, ..r.costs.values()),
)
#plot("trucks_lines", tr("The fitted lines. Lines that agree lie on top of each other.", "拟合直线（结果相同的直线相互重合）"))
#plot("trucks_history", tr("The cost after each step of descent.", "每次迭代后的代价"))
#plot("trucks_surface", tr("The cost as a surface, and as contours with the descent's path.", "代价曲面，以及等高线与下降路径"))

== #tr[Heights: the starting point][儿童身高：初值的影响]

#let r = results.heights
#tr[
  `ex2x.dat` and `ex2y.dat` give the ages and heights of 50 children. #origin("ex2") Descent starts
  from zeros, and again from a seeded random point, (#r.random_start.map(num).join(", ")).
][
  `ex2x.dat` 和 `ex2y.dat` 给出 50 名儿童的年龄与身高。#origin("ex2")梯度下降分别从零和固定种子的随机初值（#r.random_start.map(num).join("，")）开始。
]

#let runs = (
  ("one_step", tr[Zeros][零], r.alpha, 1),
  ("from_zeros", tr[Zeros][零], r.alpha, r.iterations),
  ("from_random", tr[Random][随机], r.alpha, r.iterations),
  ("lab_rate", tr[Zeros][零], 0.05, r.iterations),
)
#tabulate(
  tr[Parameters and predicted heights.][参数与身高预测],
  (tr[Start][初值], $alpha$, tr[Steps][迭代次数], $theta_0$, $theta_1$, ..r.ages.map(age => tr[At age #age (m)][#age 岁（米）])),
  runs.map(((key, start, alpha, steps)) => (
    start, [#alpha], num(steps, digits: 0), weight(r.at(key), 0), weight(r.at(key), 1),
    ..range(r.ages.len()).map(i => unless-diverged(r.at(key), value(r.predictions.at(key), "metres", i))),
  )),
  about: r.predictions.values(),
)
#plot("heights_line", tr("Height against age, with the line from each start.", "身高与年龄的散点图，以及两种初值下的拟合直线"))
#plot("heights_surface", tr[The cost for $theta_0$ in $[-3, 3]$ and $theta_1$ in $[-1, 1]$.][$theta_0 in [-3, 3]$、$theta_1 in [-1, 1]$ 上的代价])

== #tr[Portland houses: scaling and the learning rate][波特兰房价：特征缩放与学习率]

#let r = results.houses
#tr[
  `ex1data2.txt` gives the size, bedrooms and price of 47 houses. #origin("ex1data2") Descent takes
  #r.iterations steps with $alpha = #r.alpha$ on the normalised features. Its $theta$ is then
  converted to the original units, in which the other two methods work.
][
  `ex1data2.txt` 给出 47 套住房的面积、卧室数和价格。#origin("ex1data2")特征标准化后，梯度下降取 $alpha = #r.alpha$，迭代 #r.iterations 次，再把 $theta$ 换算回原始单位，与另两种方法比较。
]

#let names = (tr[Intercept][截距], tr[Size (sq ft)][面积（平方英尺）], tr[Bedrooms][卧室数])
#tabulate(
  tr[Normalisation, and the parameters for the normalised features.][标准化所用的统计量，以及标准化特征下的参数],
  ([], tr[Mean $mu$][均值 $mu$], tr[Std. dev. $sigma$][标准差 $sigma$], tr[$theta$ (\$)][$theta$（美元）]),
  names.enumerate().map(((j, name)) => (
    name,
    ..("mu", "sigma").map(key => if j == 0 [] else { value(r.scaling, key, j - 1) }),
    weight(r.scaled_descent, j, digits: 2),
  )),
  about: (r.scaling, r.scaled_descent),
)
#let (size, bedrooms) = r.house
#tabulate(
  tr[The three methods in the original units, and their price for #num(size, digits: 0) sq ft and #bedrooms bedrooms.][
    三种方法在原始单位下的参数，以及对 #num(size, digits: 0) 平方英尺、#bedrooms 间卧室住房的估价
  ],
  ([], ..method-names),
  (
    ..(tr[\$][美元], tr[\$ per sq ft][美元/平方英尺], tr[\$ per bedroom][美元/间]).enumerate().map(((j, unit)) => (
      tr[$theta_#j$ (#unit)][$theta_#j$（#unit）], ..methods.map(m => weight(r.at(m), j, digits: 2)),
    )),
    (tr[Price (\$)][估价（美元）], ..methods.map(m => unless-diverged(r.at(m), value(r.prices.at(m), "dollars", digits: 2)))),
  ),
  about: r.prices.values(),
)
#plot("houses_rates", tr("The cost over 50 steps, for learning rates from too small to too large.", "学习率从过小到过大时，前 50 次迭代的代价"))

== #tr[Boston housing: training and test error][波士顿房价：训练误差与测试误差]

#let r = results.housing
#let weights = (tr[Intercept][截距], ..r.features)
#tr[
  `housing.txt` (Harrison and Rubinfeld, 1978) gives 13 features and the median home value, in
  \$1000s, of 506 districts. A fixed shuffle splits it into #r.training_rows training and
  #r.test_rows test rows, and both are normalised with the training rows' $mu$ and $sigma$. Descent
  takes #r.iterations steps with $alpha = #r.alpha$. Feature B encodes a racist assumption, and is
  kept only so that the results compare with the classic lab's.
][
  `housing.txt`（Harrison 与 Rubinfeld，1978）给出 506 个街区的 13 个特征和房价中位数（千美元）。按固定顺序打乱后分为 #r.training_rows 行训练集和 #r.test_rows 行测试集，两者都用训练集的 $mu$ 和 $sigma$ 标准化。梯度下降取 $alpha = #r.alpha$，迭代 #r.iterations 次。特征 B 含有种族歧视性的假设，保留它只是为了与经典实验的结果对照。
]

#let weight-row(j) = ([$theta_#j$ #weights.at(j)], weight(r.fit, j), weight(r.optimum.fit, j))
#let heads = (tr[Parameter][参数], tr[Descent][梯度下降], tr[Normal eq.][正规方程])
#tabulate(
  tr[All 14 parameters, for the normalised features.][标准化特征下的全部 14 个参数],
  heads + heads,
  range(7).map(j => weight-row(j) + weight-row(j + 7)),
  about: (r.fit, r.optimum.fit),
  words: (0, 3),
)
#tabulate(
  tr[The RMS error, in \$1000s.][均方根误差（千美元）],
  ([], tr[Training RMS][训练集 RMS], tr[Test RMS][测试集 RMS]),
  (r, r.optimum).zip(method-names).map(((run, name)) => (name, error(run, "training"), error(run, "test"))),
  about: (r.rms, r.optimum.rms),
)
#plot("housing_history", tr("The training cost after each step of descent.", "每次迭代后的训练代价"))
#plot("housing_prices", tr("Actual test prices, and those that descent predicts.", "测试集的实际房价与梯度下降的预测房价"))

== #tr[Parameter study][参数研究]

#let r = results.parameter_study
#tr[
  The housing experiment is repeated for each chosen learning rate and number of iterations, with
  #r.training_rows training and #r.test_rows test rows. A run has diverged if its training error
  ends above where it began, or is rising.
][
  对选定的每个学习率和迭代次数重复波士顿房价实验，训练集 #r.training_rows 行，测试集 #r.test_rows 行。若训练误差最终高于初始值或仍在上升，则记为发散。
]

#tabulate(
  tr[The RMS error of each run, in \$1000s.][各次运行的均方根误差（千美元）],
  (tr[Run][序号], $alpha$, tr[Steps][迭代次数], tr[Training RMS][训练集 RMS], tr[Test RMS][测试集 RMS], tr[Note][备注]),
  r.runs.enumerate(start: 1).map(((number, run)) => (
    [#number], [#run.alpha], num(run.iterations, digits: 0),
    value(run.rms, "training"), value(run.rms, "test"), unless-diverged(run.fit, []),
  )),
  about: r.runs.map(run => run.rms),
)
#for runs in r.runs.chunks(8) {
  tabulate(
    tr[The parameters of each run.][各次运行得到的参数],
    ([$alpha$ \ #tr[Steps][迭代次数]], ..runs.map(run => [#run.alpha \ #num(run.iterations, digits: 0)])),
    weights.enumerate().map(((j, name)) => (name, ..runs.map(run => weight(run.fit, j, digits: 3)))),
    about: runs.map(run => run.fit),
  )
}
#plot("study_history", tr("The training cost for each learning rate, over its longest run.", "各学习率下最长一次运行的训练代价"))
#plot("study_prices", tr("Actual and predicted test prices for each run.", "各次运行在测试集上的实际房价与预测房价"))

= #tr[Discussion][思考与讨论]

#discussion()
