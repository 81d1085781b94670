// Talking to the server, and showing what it sends.

import { isField, patch } from "./patch.js";

export const find = (selector) => document.querySelector(selector);

// The server's own refusal, worded for the marker.
export class Refusal extends Error {}

let shownPath = location.pathname;
let paneSource = "";
let paneRequest = new AbortController();
// The kind of file that the marker last chose to see beside an answer.
let paneKind = "";
let saidTimer;

export async function ask(address, options = {}) {
  let response;
  try {
    response = await fetch(address, { ...options, headers: { Accept: "application/json" } });
  } finally {
    // Status 403 comes from a new server on the same port, which has a new secret.
    const isLost = response ? response.status === 403 : !options.signal?.aborted;
    find("#offline").hidden = !isLost;
  }
  if (!response.ok) throw new Refusal((await response.json()).problem);
  return response;
}

export function say(text) {
  const said = find("#said");
  said.textContent = text || said.dataset.saved;
  said.classList.add("shown");
  clearTimeout(saidTimer);
  saidTimer = setTimeout(() => said.classList.remove("shown"), text ? 4000 : 700);
}

export async function fetchScreen(address) {
  const response = await ask(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { page, address: new URL(response.url) };
}

export function show({ page, address }, sent = new Map()) {
  const fresh = page.getElementById("app");
  document.title = page.title;
  if (address.href !== location.href) history.pushState(null, "", address);
  if (address.pathname === shownPath) patch(find("#app"), fresh, sent);
  else replaceScreen(fresh);
  shownPath = address.pathname;
  fillPane();
  search();
}

// The same student's report stays where it was scrolled to.
function replaceScreen(fresh) {
  const pane = find("#materials");
  const scrolled = pane?.querySelector(".scroll")?.scrollTop;
  const freshPane = fresh.querySelector("#materials");
  const samePane = pane && pane.dataset.source === freshPane?.dataset.source;
  if (samePane) freshPane.replaceWith(pane);
  else paneSource = "";
  find("#app").replaceWith(fresh);
  if (samePane) pane.querySelector(".scroll")?.scrollTo(0, scrolled);
  window.scrollTo(0, 0);
}

export async function go(address) {
  show(await fetchScreen(address));
}

export async function submit(form, choice) {
  const body = new FormData(form);
  if (choice) body.set("do", choice);
  const sent = new Map([...form.elements].filter(isField).map((field) => [field, field.value]));
  const reply = await (await ask(form.getAttribute("action"), { method: "POST", body })).json();
  show(await fetchScreen(reply.go || location.href), sent);
  say(reply.said);
}

export function fillPane() {
  const source = find("#materials")?.dataset.source;
  if (!source || source === paneSource) return;
  paneSource = source;
  const address = new URL(source, location.href);
  address.searchParams.set("tab", paneKind);
  openInPane(address, paneKind);
}

// Nothing waits for this, since a report may take a moment to convert.
export async function openInPane(address, kind) {
  paneRequest.abort();
  paneRequest = new AbortController();
  const { signal } = paneRequest;
  const pane = find("#materials");
  paneKind = kind;
  try {
    pane.innerHTML = await (await ask(address, { signal })).text();
  } catch (error) {
    if (error instanceof Refusal) pane.textContent = error.message;
  }
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function search() {
  const words = folded(find("#search")?.value ?? "").split(/[\s,]+/);
  for (const line of document.querySelectorAll("[data-searched]")) {
    const text = folded(line.textContent);
    line.hidden = !words.every((word) => text.includes(word));
  }
}
