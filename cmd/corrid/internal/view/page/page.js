// The page reads well without this script, which hides, opens, focuses and
// copies what is already there. It never makes markup from text.
"use strict";

const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const [filter, errors, expand, theme, reset, count, toast] =
  ["filter", "errors", "expand", "theme", "reset", "count", "toast"].map((id) => document.getElementById(id));
const pressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button, on) => button.setAttribute("aria-pressed", on);
const textIn = (element, selector) => element.querySelector(selector)?.textContent ?? "";
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

const requests = all(".request").map((section) => ({
  section,
  hops: all(".hop", section),
  chunks: all(".chunk", section).map((element) => ({ element, records: Array.from(element.children) })),
  chosen: -1,
}));
const records = all(".record");
// The rows are what the arrow keys go through, in the order of the page.
const ROW = ".hop, .record > summary";
const rows = all(ROW);
const visible = (row) => !row.parentElement.hidden;
const focusedRecord = () => document.activeElement.closest(".record");

// What is shown

const fieldsOf = (record) => all("dt", record).map((key) => [key.textContent, key.nextElementSibling.textContent]);
const contents = new Map();

// contentOf returns what the filter looks through, which is read only when first needed.
function contentOf(record) {
  if (!contents.has(record)) {
    const fields = [...["service", "level", "message"].map((name) => [name, textIn(record, "." + name)]), ...fieldsOf(record)];
    const text = [...fields.flat(), textIn(record, ".work"), textIn(record, ".detail"), textIn(record, ".place")].join("\n");
    contents.set(record, { text: text.toLowerCase(), fields: fields.map((pair) => pair.map((part) => part.toLowerCase())) });
  }
  return contents.get(record);
}

// chosenRows returns the range of the chosen hop and of the rows below it.
function chosenRows({ hops, chosen }) {
  if (chosen < 0) return [-Infinity, Infinity];
  let end = chosen + 1;
  while (end < hops.length && +hops[end].dataset.depth > +hops[chosen].dataset.depth) end++;
  return [chosen, end];
}

// Each list is one stop for the Tab key: its current row.
function makeCurrent(row) {
  for (const other of all('.hop[tabindex="0"], summary[tabindex="0"]', row.closest("[role=group]"))) other.tabIndex = -1;
  row.tabIndex = 0;
}

// whyEmpty says which choices have left a request with no record.
function whyEmpty({ hops, chosen }) {
  const what = pressed(errors) ? "error" : "record";
  const where = chosen < 0 ? "of this request" : `of “${textIn(hops[chosen], ".label").trim()}”`;
  return filter.value.trim() ? `No ${what} ${where} matches “${filter.value.trim()}”.` : `There is no ${what} ${where} to show.`;
}

// FEW is how many records a browser can draw at once with no delay.
const FEW = 200;
const distance = (chunk) => Math.abs(chunk.getBoundingClientRect().top + chunk.offsetHeight / 2);
let nextDrawing;

// drawLater draws one waiting chunk in each frame, the nearest first. Firefox would stall on all of them at once.
function drawLater() {
  cancelAnimationFrame(nextDrawing);
  nextDrawing = requestAnimationFrame(() => {
    const [nearest] = all(".chunk.later").toSorted((a, b) => distance(a) - distance(b));
    nearest?.classList.remove("later");
    if (nearest) drawLater();
  });
}

// narrow hides the records of a request that are not wanted, and counts the rest.
function narrow(request, wanted) {
  const [first, end] = chosenRows(request);
  request.hops.forEach((hop, i) => press(hop, request.chosen >= 0 && first <= i && i < end));
  let shown = 0;
  for (const chunk of request.chunks) {
    const before = shown;
    for (const record of chunk.records) {
      const row = +record.dataset.row;
      const keep = first <= row && row < end && wanted(record);
      if (record.hidden && keep && before >= FEW && !chunk.element.contains(document.activeElement)) chunk.element.classList.add("later");
      if (record.hidden === keep) record.hidden = !keep;
      if (keep && shown++ === 0) makeCurrent(record.firstElementChild);
    }
    chunk.element.style.setProperty("--rows", shown - before);
    chunk.element.hidden = shown === before;
    if (before < FEW || shown === before) chunk.element.classList.remove("later");
  }
  request.section.classList.toggle("few", shown <= FEW);
  const empty = request.section.querySelector(".empty");
  empty.hidden = shown > 0;
  empty.firstElementChild.textContent = shown > 0 ? "" : whyEmpty(request);
  return shown;
}

function update() {
  const matches = filter.value.trim() && parseFilter(filter.value);
  const wanted = (record) => (!pressed(errors) || record.classList.contains("failed")) && (!matches || matches(contentOf(record)));
  const shown = requests.reduce((sum, request) => sum + narrow(request, wanted), 0);
  count.value = (shown < records.length ? shown.toLocaleString("en") + " of " : "") + plural(records.length, "record");
  reset.hidden = !matches && !pressed(errors) && requests.every((request) => request.chosen < 0);
  drawLater();
}

// bringIntoView scrolls to element, and again once the rows around it have been laid out.
function bringIntoView(element, frames = 3) {
  const { top, bottom } = element.getBoundingClientRect();
  if (top < filter.closest(".tools").offsetHeight || bottom > innerHeight) element.scrollIntoView({ block: "center" });
  if (frames > 0) requestAnimationFrame(() => document.activeElement === element && bringIntoView(element, frames - 1));
}

function focusRow(row) {
  row.closest(".chunk")?.classList.remove("later");
  row.focus();
  bringIntoView(row);
}

function showAll() {
  const from = document.activeElement;
  filter.value = "";
  press(errors, false);
  for (const request of requests) request.chosen = -1;
  update();
  if (from.matches(".reset")) (from.closest(".request")?.querySelector(".record > summary") ?? filter).focus(); // it has gone
  if (document.activeElement.closest(".request")) bringIntoView(document.activeElement);
}

// Links and copies

function reveal(record) {
  if (record.hidden) showAll();
  record.open = true;
  focusRow(record.firstElementChild);
}

// A link names a record's summary, as a browser drops the focus when its target cannot take it.
function revealLinked() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches("summary")) reveal(target.parentElement);
}

let toastTimer;

function say(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { toast.textContent = ""; }, 4000);
}

// copy puts text on the clipboard. Where that is forbidden, as over plain HTTP, it selects element instead.
async function copy(what, text, element) {
  try {
    await navigator.clipboard.writeText(text);
    say(`Copied the ${what}.`);
  } catch {
    if (element) getSelection().selectAllChildren(element);
    say(`The ${what} is ${element ? "selected" : "in the address bar"}. Copy it with your browser's keys.`);
  }
}

function copyRecord(record) {
  record.open = true;
  const head = [".time", ".service", ".level", ".message"].map((part) => textIn(record, part)).filter(Boolean).join(" ");
  const fields = fieldsOf(record).map(([key, value]) => key + (value.includes("\n") ? ":\n" : "=") + value);
  copy("record", [head, ...fields, textIn(record, ".detail"), textIn(record, ".place")].filter(Boolean).join("\n"), record);
}

function copyStack(record) {
  const stacks = all("pre", record);
  record.open = true;
  if (stacks.length === 0) say("This record has no stack.");
  else copy("stack", stacks.map((stack) => stack.textContent).join("\n"), stacks[0]);
}

function copyLink(record) {
  location.hash = record.firstElementChild.id;
  copy("link", location.href);
}

// addActions gives a record its buttons when it is first opened, as thousands of them would slow the page.
function addActions(record) {
  if (record.querySelector(".actions button")) return;
  for (const [label, action] of [["Copy record", copyRecord], ["Copy stack", copyStack]]) {
    if (action === copyStack && !record.querySelector("pre")) continue;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => action(record));
    record.querySelector(".actions").append(button);
  }
}

// The keyboard

const currentRow = () => rows.indexOf(focusedRecord()?.firstElementChild ?? document.activeElement);

// nextRow returns the next row, forward or back, that is visible and wanted.
function nextRow(step, from = currentRow(), wanted = () => true) {
  for (let i = from + step; i >= 0 && i < rows.length; i += step) {
    if (visible(rows[i]) && wanted(rows[i])) return rows[i];
  }
  return null;
}

function move(...where) {
  const row = nextRow(...where);
  if (row) focusRow(row);
}

const failed = (row) => row.parentElement.matches(".record.failed");

function nextError() {
  const row = nextRow(1, currentRow(), failed) ?? nextRow(1, -1, failed);
  if (row) reveal(row.parentElement);
  else say("No error is shown.");
}

const onRecord = (action) => () => focusedRecord() && action(focusedRecord());
const firstRecord = () => move(1, -1, (row) => row.matches("summary"));
const anywhere = {
  j: () => move(1),
  k: () => move(-1),
  e: nextError,
  c: onRecord(copyRecord),
  s: onRecord(copyStack),
  l: onRecord(copyLink),
  "/": () => { filter.focus(); filter.select(); },
  Escape: showAll,
};
const inFilter = { ArrowDown: firstRecord, Enter: firstRecord, Escape: showAll };
const onRow = {
  ...anywhere,
  ArrowDown: anywhere.j,
  ArrowUp: anywhere.k,
  ArrowRight: onRecord((record) => { record.open = true; }),
  ArrowLeft: onRecord((record) => { record.open = false; }),
  Home: () => move(1, -1),
  End: () => move(-1, rows.length),
};

document.addEventListener("keydown", (event) => {
  const keys = event.target === filter ? inFilter : event.target.matches(ROW) ? onRow : anywhere;
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});
document.addEventListener("focusin", (event) => event.target.matches(ROW) && makeCurrent(event.target));

// Setting up

document.addEventListener("toggle", (event) => event.target.matches(".record[open]") && addActions(event.target), true);
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (link?.matches(".actions a")) {
    event.preventDefault();
    copyLink(link.closest(".record"));
  } else if (link && link.hash === location.hash) {
    setTimeout(revealLinked); // the address stays the same, so there is no hashchange
  }
});
addEventListener("hashchange", revealLinked);

for (const row of rows) row.tabIndex = -1;
for (const request of requests) {
  if (request.hops.length) makeCurrent(request.hops[0]);
  request.hops.forEach((hop, i) => hop.addEventListener("click", () => {
    request.chosen = request.chosen === i ? -1 : i;
    update();
  }));
}

const toggles = (button, then) => button.addEventListener("click", () => {
  press(button, !pressed(button));
  then(pressed(button));
});
toggles(errors, update);
toggles(expand, (on) => records.forEach((record) => { record.open = on; }));
toggles(theme, (on) => { document.documentElement.dataset.theme = on ? "dark" : "light"; });
const dark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => document.documentElement.dataset.theme || press(theme, dark.matches);
dark.addEventListener("change", followSystem);
followSystem();
filter.addEventListener("input", update);
for (const button of all(".reset")) button.addEventListener("click", showAll);

for (const element of all(".tools, .keys")) element.hidden = false;
all(".record[open]").forEach(addActions);
update();
// A long waterfall scrolls by itself, and starts at the cause.
for (const cause of all(".hop.cause")) {
  const list = cause.closest(".waterfall");
  if (cause.offsetTop + cause.offsetHeight > list.clientHeight) list.scrollTop = cause.offsetTop - list.clientHeight / 2;
}
revealLinked();
