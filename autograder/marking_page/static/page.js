// Keys and clicks. An element's data-key names the keys that press it.
//
// Everything that the marker does waits its turn in one queue, so a key that is pressed before
// the next answer has arrived acts on that answer, and none is lost.

import { isEdited, isField } from "./patch.js";
import {
  Refusal, ask, fetchScreen, fillPane, find, go, openInPane, search, show, submit,
} from "./screen.js";

const POLL_MILLISECONDS = 3000;
const NAMED_KEYS = ["Enter", "Escape", "Delete", "Backspace", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

const queue = [];
let working = false;
let jobsDone = 0;

async function enqueue(job) {
  queue.push(job);
  if (working) return;
  working = true;
  document.body.ariaBusy = "true";
  while (queue.length) {
    try {
      const pending = queue.shift()();
      if (pending) await pending;
    } catch (error) {
      // Keys that were typed ahead would carry the marker past what went wrong.
      queue.length = 0;
      if (error instanceof Refusal) find("#problem").textContent = error.message;
      else if (find("#offline").hidden) find("#problem").textContent = String(error);
    }
    jobsDone += 1;
  }
  working = false;
  document.body.ariaBusy = "false";
}

function clearProblem() {
  find("#problem").textContent = "";
}

const keyed = (key) =>
  [...document.querySelectorAll("[data-key]")].find(
    (element) => element.dataset.key.split(" ").includes(key) && !element.disabled,
  );

function activate(element) {
  if (isField(element) || element.matches("select")) return enter(element);
  if (element.dataset.opens) return document.getElementById(element.dataset.opens).showModal();
  if (element.dataset.pane) return void openInPane(element.href, element.dataset.pane);
  if (element.matches("a")) return go(element.href);
  return send(element.form, element.value, element.dataset.confirm);
}

function enter(field) {
  field.focus();
  if (field.matches("input")) field.select();
  if (field.matches("textarea")) field.setSelectionRange(field.value.length, field.value.length);
}

function send(form, choice, question) {
  if (!form.isConnected || (question && !confirm(question))) return;
  return submit(form, choice);
}

async function saveField(field) {
  if (!(field.dataset.saves && field.isConnected && isEdited(field))) return;
  try {
    await submit(field.form, field.dataset.saves);
  } catch (error) {
    // A number that was refused must not stay in view as if it counted. Words are never dropped.
    if (field.matches("input") && field.name !== "item_text") field.value = field.defaultValue;
    throw error;
  }
}

async function finishField(field) {
  if (field.id === "search") {
    const first = find("[data-searched]:not([hidden])");
    if (first) await go(first.href);
  } else if (field.dataset.saves) {
    await saveField(field);
    if ("movesOn" in field.dataset) await activate(keyed("Enter"));
  } else {
    const blank = [...field.form.elements].find((each) => each.required && !each.value.trim());
    if (blank) enter(blank);
    else await send(field.form);
  }
}

// Escape gives up a number, and keeps words.
function leave(field, key) {
  if (key === "Escape" && field.matches("input[data-saves]")) field.value = field.defaultValue;
  field.blur();
  return key === "Enter" ? () => finishField(field) : () => saveField(field);
}

// A key that was pressed while the page was busy, and turns out to belong to a field.
function typeInto(field, key, text) {
  if (key === "Enter" || key === "Escape") return leave(field, key)();
  const next = field.nextElementSibling;
  if (key === "Tab") return enter(isField(next) ? next : field);
  const { selectionStart: start, selectionEnd: end } = field;
  if (key === "Backspace") field.setRangeText("", Math.max(0, Math.min(start, end - 1)), end);
  else if (text.length === 1) field.setRangeText(text, start, end, "end");
  search();
}

function press(key, text) {
  if (isField(document.activeElement)) return typeInto(document.activeElement, key, text);
  const element = keyed(key) ?? keyed(key.toLowerCase());
  const mark = find("[data-takes-digits]");
  if (element) return activate(element);
  if (mark && /^[\d.]$/.test(key)) {
    enter(mark);
    mark.value = key;
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    scroll(".reading", key === "ArrowDown" ? 0.2 : -0.2);
  } else if (key.endsWith(" ")) {
    scroll("#materials .scroll", key === " " ? 0.85 : -0.85);
  }
}

// In a narrow window no part scrolls by itself, and the whole page does instead.
function scroll(selector, heights) {
  const part = find(selector);
  const scrolled = part?.scrollHeight > part?.clientHeight ? part : document.documentElement;
  scrolled.scrollBy(0, heights * scrolled.clientHeight);
}

// The digit row gives rubric keys on every keyboard layout.
function keyName(event) {
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit && !/^[\d/[\]?]$/.test(event.key)) return event.shiftKey ? `⇧${digit}` : digit;
  return event.key === " " && event.shiftKey ? "⇧ " : event.key;
}

function onFieldKey(event) {
  const isNewLine = event.shiftKey && event.target.matches("textarea");
  if (event.key === "Escape" || (event.key === "Enter" && !isNewLine)) {
    event.preventDefault();
    clearProblem();
    enqueue(leave(event.target, event.key));
  }
}

// Keys that the browser should have: those of a list, a dialog, or a control reached with Tab.
function isBrowsers(event) {
  const { key, target } = event;
  if (find("dialog[open]") || target.matches("select")) return true;
  if (/Up|Down/.test(key) && target.matches(".scroll")) return true;
  if (key === "Tab") return !working || queue.length === 0;
  if (target.matches("a, button, summary, input") && (key === "Enter" || key === " ")) return true;
  return key.length > 1 && !NAMED_KEYS.includes(key);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return;
  if (isField(event.target)) return onFieldKey(event);
  if (event.key === "Escape" && event.target.matches("select")) return event.target.blur();
  const commands = (event.ctrlKey || event.metaKey) && !event.altKey;
  const undoes = commands && event.key === "z";
  const withAlt = event.altKey && event.key.length > 1;
  if (isBrowsers(event) || withAlt || (commands && !undoes)) return;
  event.preventDefault();
  // A key that is held down moves through the class, and does nothing else twice.
  if (event.repeat && (working || !/^(Arrow| )/.test(event.key))) return;
  clearProblem();
  const key = undoes ? "u" : keyName(event);
  enqueue(() => press(key, event.key));
});

document.addEventListener("click", (event) => {
  const element = event.target.closest("a[href]:not([download]), button");
  if (!element || element.closest("dialog") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  clearProblem();
  if (element.form && !element.value && !element.form.reportValidity()) return;
  // After a click, Enter moves on, and does not press the same button again.
  if (event.detail) element.blur();
  const { form, value, dataset } = element;
  enqueue(() => (form ? send(form, value, dataset.confirm) : activate(element)));
});

document.addEventListener("submit", (event) => {
  if (!event.target.closest("dialog")) event.preventDefault();
});

document.addEventListener("focusout", ({ target }) => {
  if (isField(target) && target.dataset.saves && isEdited(target)) enqueue(() => saveField(target));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select[data-go]")) {
    const address = target.value;
    target.blur();
    enqueue(() => go(address));
  } else if (target.matches("input[type=file]") && target.files.length) {
    clearProblem();
    enqueue(() => submit(target.form).finally(() => (target.value = "")));
  }
});

document.addEventListener("input", ({ target }) => target.id === "search" && search());

window.addEventListener("popstate", () => enqueue(() => go(location.href)));

const hasUnsavedText = () =>
  [...document.querySelectorAll("#app [name]")].some((each) => isField(each) && isEdited(each));

window.addEventListener("beforeunload", (event) => {
  if (working || hasUnsavedText()) event.preventDefault();
});

// Show other markers' work and a regrade, but never while this marker is in the middle of something.
async function poll() {
  const jobsBefore = jobsDone;
  const isIdle = () => !working && jobsDone === jobsBefore && !hasUnsavedText();
  try {
    const { revision } = await (await ask(find("#app").dataset.poll)).json();
    if (String(revision) !== find("#app").dataset.revision && isIdle()) {
      const screen = await fetchScreen(location.href);
      if (isIdle()) show(screen);
    }
  } catch {
    // `ask` has shown a lost server, and anything else shows at the marker's next action.
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

fillPane();
setTimeout(poll, POLL_MILLISECONDS);
document.body.ariaBusy = "false";
