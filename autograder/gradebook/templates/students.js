// Searching and sorting the class page's table. Both are kept in the history, so Back restores them.
const body = document.querySelector("#students tbody");
const rows = [...body.rows];
const heads = [...document.querySelectorAll("#students th")];
const box = document.querySelector("#students input");
const count = document.getElementById("count");
const collator = new Intl.Collator("zh", {numeric: true});

// These letters have no accent that can be taken off.
const PLAIN = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"};

function fold(text) {
  const bare = text.normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "").normalize("NFC");
  return bare.toLowerCase().replace(/[ßæœøłđðþı]/g, letter => PLAIN[letter]);
}

const words = rows.map(row => {
  const cells = [...row.querySelectorAll("td:not(.number, .links)")];
  return fold([...cells.map(cell => cell.textContent), row.dataset.words].join(" "));
});

function filter() {
  // Each word is looked for alone, so a name is found in either order.
  const wanted = fold(box.value).split(/[\s,]+/).filter(Boolean);
  rows.forEach((row, index) => row.hidden = !wanted.every(word => words[index].includes(word)));
  const shown = rows.filter(row => !row.hidden).length;
  const filtered = count.dataset.filtered.replace("{shown}", shown).replace("{all}", rows.length);
  count.textContent = wanted.length ? filtered : shown;
}

function sort(column, sign) {
  const head = heads[column];
  for (const other of heads) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = head.classList.contains("number") ? (a, b) => a - b : collator.compare;
  const keyed = rows.map(row => [row.cells[column].textContent.trim(), row]);
  // Blanks go last either way: no total is not a low total.
  keyed.sort(([a], [b]) => !a - !b || sign * compare(a, b));
  body.replaceChildren(...keyed.map(([, row]) => row));
}

const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
const view = cameBack ? {...history.state} : {};
history.replaceState(view, "");

function remember(change) {
  history.replaceState(Object.assign(view, change), "");
}

box.addEventListener("input", () => {
  filter();
  remember({search: box.value});
});
heads.forEach((head, column) => head.querySelector("button")?.addEventListener("click", () => {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  sort(column, sign);
  remember({column, sign});
}));
addEventListener("pageshow", () => {
  box.value = view.search ?? box.value;
  filter();
  if (heads[view.column]) sort(view.column, view.sign);
});

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll(":is(#attention, #notes) details:not([open]), .callout.more:not([open])")];
  unfolded.forEach(details => details.open = true);
});
addEventListener("afterprint", () => unfolded.forEach(details => details.open = false));
