// The layout and the building blocks that every assignment's report.typ shares.

// `record` is all that report.json holds, and `svgs` each figure and picture, by name.
#import "@autograder/report:1.0.0": record, svgs
#let results = record.results
#let study = record.study

// Typst reuses a function's results between students only if it does not mention `record`.
#let in-chinese = record.language == "zh"
#let tr(english, chinese) = if in-chinese { chinese } else { english }

// `body` in a <div> of style.css's class `kind`, or on paper as `paged` lays it out.
#let either(kind, body, paged) = context {
  if target() == "html" { html.elem("div", attrs: (class: kind), body) } else { paged(body) }
}

// A student's words. On paper, a very long one may break anywhere.
#let typed(words) = context {
  if target() == "html" { return words }
  show regex("[^\s\p{Han}]{40}"): it => it.text.clusters().map(box).join()
  set text(hyphenate: false)
  words.replace("\t", "    ")
}

// ---- Numbers

// `value` to a fixed number of decimals. report.json holds null for inf and NaN.
#let num(value, digits: 4) = {
  if value == none { return tr[not finite][非有限值] }
  let size = calc.abs(value)
  if size >= 1e7 {
    let power = calc.floor(calc.log(size))
    return [#num(value / calc.pow(10.0, power), digits: 2)×10#super(typographic: false, str(power))]
  }
  let scaled = str(int(calc.round(size * calc.pow(10, digits))))
  let figures = "0" * calc.max(0, digits + 1 - scaled.len()) + scaled
  let whole = figures.slice(0, figures.len() - digits)
  if whole.len() > 3 { whole = whole.rev().clusters().chunks(3).map(array.join).join(",").rev() }
  let fraction = if digits > 0 { "." + figures.slice(-digits) }
  if value < 0 and scaled != "0" { "−" }
  whole + fraction
}

// The gap that stands in place of a result, or of the value `key` in it, if there is one.
#let gap-in(result, key) = if result.gap != none { result.gap } else {
  result.gaps.at(key, default: none)
}

// One number of a result, or a dash for its gap: `value(fit, "theta", 0, digits: 2)`.
// A dagger marks a number from a function that fails its checks.
#let value(result, key, ..indices, digits: 4) = {
  if gap-in(result, key) != none { return [—] }
  num(indices.pos().fold(result.at(key), (item, index) => item.at(index)), digits: digits)
  if result.failing != () { text(fill: rgb("#b34700"))[†] }
}

// ---- Gaps and flags

#let note(kind, body) = either(kind, body, body => block(
  width: 100%,
  inset: (x: 8pt, y: 6pt),
  breakable: false,
  fill: if kind == "gap" { luma(246) } else { rgb("#fdf1e7") },
  stroke: if kind == "gap" { (paint: luma(110), thickness: 0.5pt, dash: "dashed") } else {
    (left: 2pt + rgb("#d55e00"))
  },
  align(left, text(size: 9.5pt, par(justify: false, body))),
))

#let gap-note(gap) = note("gap", {
  let (name, detail) = (raw(gap.function), typed(gap.detail))
  tr[*Gap:* ][*空缺：*]
  (
    not_started: tr[#name is not written yet.][#name 尚未完成。],
    missing: tr[#name was not found.][未找到 #name。],
    timeout: tr[#name ran out of time in its checks.][#name 在检查中超时。],
    out_of_time: tr[the report's time ran out before this call to #name.][报告用时已达上限，未能调用 #name。],
    failed: tr[#name failed: #detail][#name 运行失败：#detail],
    no_value: tr[#name did not return #detail.][#name 没有返回 #detail。],
    wrong_size: tr[#name returned a value of the wrong size: #detail.][#name 的返回值大小不对：#detail。],
  ).at(gap.kind)
})

// Says why any of these results is absent, and which functions behind them fail their checks.
#let notes(..given) = {
  let (gaps, failing) = ((), ())
  for result in given.pos() {
    if result.gap != none { gaps.push(result.gap) } else {
      gaps += result.gaps.values()
      failing += result.failing
    }
  }
  gaps.dedup().map(gap-note).join()
  if failing != () {
    let names = failing.dedup().map(raw).join(tr(", ", "、"))
    note("flag", tr[*† Fails its checks:* #names. These results may be wrong.][
      *† 未通过检查：*#names。以上结果可能有误。
    ])
  }
}

// ---- Tables and figures

#let kept-together = block.with(breakable: false, width: 100%, spacing: 1.6em)
#let rule = table.hline(stroke: 0.8pt)

// A numbered table, then the notes on the results in `about`. Each row is an array of cells.
// The columns in `words` are set to the left, and the others, as numbers, to the right.
#let tabulate(caption, header, rows, about: (), words: (0,)) = {
  let cells = table(
    columns: header.len(),
    align: (x, _) => if x in words { left + bottom } else { right + bottom },
    rule,
    table.header(..header.map(strong)),
    table.hline(stroke: 0.4pt),
    ..rows.flatten(),
    rule,
  )
  let kind = ("table", ..words.map(x => "words-" + str(x + 1))).join(" ")
  let whole = figure(either(kind, cells, text.with(size: 9.5pt)), caption: caption, kind: table)
  let below = notes(..about)
  either("result", whole + below, kept-together)
}

// The figure that experiments.py called `name`, or its gap.
#let plot(name, caption) = {
  let drawn = record.figures.at(name)
  let picture = if drawn.gap != none { gap-note(drawn.gap) } else {
    let alt = if type(caption) == str { caption } else { name.replace("_", " ") }
    image(bytes(svgs.at(name)), format: "svg", alt: alt)
  }
  let below = if drawn.gap == none { notes(drawn) }
  let whole = figure(picture, caption: caption, kind: image)
  either("result", whole + below, kept-together)
}

// ---- Sections that every report has

// Which set of the dataset `name` the results come from.
#let origin(name) = if name in record.stand_ins {
  tr[
    The rows are a stand-in, not observations: they are made up to have the original's size, means
    and covariance.
  ][所用数据为替代数据，并非实际观测：各行是生成的，其行数、均值和协方差与原始数据相同。]
} else { tr[The rows are the original data.][所用数据为原始数据。] }

// `purposes` gives a few words for each function, by name.
#let checks-table(purposes) = tabulate(
  tr[The functions, and how they fare in the checks.][各函数及其检查结果],
  (tr[Function][函数], tr[Computes][功能], tr[Checks][检查结果]),
  record.checks.pairs().map(((name, status)) => (
    raw(name),
    purposes.at(name, default: []),
    (
      passed: tr[passed][通过],
      failed: strong(tr[failed][未通过]),
      error: strong(tr[error][出错]),
      timeout: strong(tr[out of time][超时]),
      not_started: strong(tr[not started][未开始]),
      missing: strong(tr[not found][未找到]),
    ).at(status),
  )),
  words: (0, 1, 2),
)

#let discussion() = for (index, question) in record.questions.enumerate(start: 1) {
  either("question", strong[#index\. #question.text], block.with(sticky: true, above: 1.4em))
  if question.answer == "" {
    let place = raw("## " + question.id)
    note("gap", tr[*Not answered.* The answer goes in its notebook cell, or under #place in `answers.md`.][
      *未作答。*请写在笔记本的答题单元格中，或 `answers.md` 的 #place 之下。
    ])
  }
  for part in question.parts {
    if "picture" in part {
      let picture = image(bytes(svgs.at(part.picture)), format: "svg", alt: part.name)
      either("picture", picture, body => align(center, body))
    } else {
      either("answer", typed(part.text), body => block(
        inset: (left: 9pt, y: 3pt), stroke: (left: 1.5pt + luma(200)), par(justify: false, body),
      ))
    }
  }
}

// ---- The page

#let report(title: "", hours: none, kind: none, software: none, body) = {
  let (id, name) = record.student
  let serif = ("Noto Serif CJK SC", "Source Han Serif SC", "Songti SC", "SimSun", "Microsoft YaHei")
  let latin = tr("Libertinus Serif", (name: "Libertinus Serif", covers: "latin-in-cjk"))
  set document(title: title, author: if name == "" { () } else { name })
  set text(lang: record.language, size: tr(11pt, 10.5pt), font: (latin, ..serif))
  set heading(numbering: "1.1")
  set table(stroke: none, inset: (x: 6pt, y: 3.2pt))
  show figure.where(kind: table): set figure.caption(position: top)

  let in-matlab = "matlab" in record.at("code_languages", default: ())
  let facts = (
    (tr[Student id][学号], typed(id)),
    (tr[Name][姓名], typed(name)),
    (tr[Hours][实验学时], [#hours]),
    (tr[Kind of experiment][实验类型], kind),
    (tr[Software][实验软件], if in-matlab [#tr[MATLAB, run with GNU Octave; ][MATLAB（由 GNU Octave 运行）；]#software] else { software }),
  ).flatten()
  let notices = record.notices.map(notice => note("flag", {
    typed(notice)
    if notice not in record.lacks {
      tr[ The report was built without that file.][ 生成本报告时未使用该文件。]
    }
  }))

  context if target() == "html" {
    html.elem("style", read("style.css"))
    html.h1(title)
    html.div(class: "cover", table(columns: 2, ..facts))
    notices.join()
    body
  } else {
    set page(paper: "a4", margin: (x: 2.5cm, y: 2.3cm), numbering: "1 / 1")
    set par(justify: true, leading: tr(0.6em, 0.8em))
    show heading: set block(above: 1.5em, below: 0.9em)
    show figure.caption: set text(size: 9.5pt)
    show figure: set block(spacing: 0.9em)
    show math.equation: set text(font: ("New Computer Modern Math", ..serif))
    align(center, text(size: 20pt, weight: "bold", title))
    {
      show table.cell.where(x: 0): strong
      table(columns: (4cm, 1fr), inset: 5pt, rule, ..facts, rule)
    }
    notices.join()
    body
  }
}
