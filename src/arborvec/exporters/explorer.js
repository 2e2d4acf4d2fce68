"use strict";
// Entities come in preorder, so a subtree is the run [i, i + sizes[i]). Only rows in sight are drawn.
const byId = (id) => document.getElementById(id);
const { names, depths, sizes, lengths, confirmed } = JSON.parse(byId("data").textContent);
const ROW = 26;
const TALLEST_SHEET = 8e6; // Browsers refuse much taller elements.
const DEEPEST_INDENT = 28;
const view = byId("view");
const sheet = byId("sheet");
const lowered = names.map((name) => name.toLowerCase());
const longest = lengths.reduce((most, length) => Math.max(most, length), 1e-9);
const unfolded = new Uint8Array(names.length);
const parents = new Int32Array(names.length);
const latestAt = [-1];
depths.forEach((depth, i) => {
  parents[i] = latestAt[depth - 1];
  latestAt[depth] = i;
});
let shown = [];
let matches = [];
let matchNumber = 0;
let selected = -1;

function part(row, tag, className, text) {
  return row.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function rowFor(i, top) {
  const row = document.createElement("div");
  row.className = `row${i === selected ? " selected" : ""}${confirmed[i] ? " confirmed" : ""}`;
  row.style.cssText = `top:${top}px;padding-left:${Math.min(depths[i], DEEPEST_INDENT) * 18 - 6}px`;
  Object.assign(row, { role: "treeitem", ariaLevel: depths[i], onclick: () => toggle(i) });
  if (sizes[i] > 1) row.ariaExpanded = Boolean(unfolded[i]);
  part(row, "span", "fold", sizes[i] === 1 ? "" : unfolded[i] ? "▾" : "▸");
  part(row, "span", "name", names[i]);
  if (confirmed[i]) part(row, "span", "tick", "✓");
  if (sizes[i] > 1) part(row, "span", "count faint", (sizes[i] - 1).toLocaleString("en"));
  part(row, "span", "length faint", lengths[i] === null ? "" : lengths[i].toFixed(3));
  part(row, "span", "bar", "").style.setProperty("--share", `${(100 * lengths[i]) / longest}%`);
  return row;
}

// How many pixels of rows one pixel of scrolling stands for.
function stretch() {
  const hidden = shown.length * ROW - view.clientHeight;
  return Math.max(1, hidden / (TALLEST_SHEET - view.clientHeight));
}

function draw() {
  const offset = view.scrollTop * stretch();
  const first = Math.floor(offset / ROW);
  const inSight = shown.slice(first, first + Math.ceil(view.clientHeight / ROW) + 1);
  sheet.replaceChildren(...inSight.map((i, n) => rowFor(i, view.scrollTop + (first + n) * ROW - offset)));
}

function refresh() {
  shown = [];
  for (let i = 0; i < names.length; i += unfolded[i] ? 1 : sizes[i]) shown.push(i);
  sheet.style.height = `${Math.min(shown.length * ROW, TALLEST_SHEET)}px`;
  const path = [];
  for (let i = selected; i >= 0 && path.length < 40; i = parents[i]) path.push(names[i]);
  byId("path").textContent = path.join("  →  ");
  draw();
}

function toggle(i) {
  unfolded[i] ^= 1;
  selected = i;
  refresh();
}

function reveal(i) {
  selected = i;
  for (let up = i; up >= 0; up = parents[up]) unfolded[up] = 1;
  refresh();
  view.scrollTop = (shown.indexOf(i) * ROW - view.clientHeight / 2) / stretch();
  draw();
}

function showMatch() {
  const none = byId("search").value ? "No match" : "";
  byId("matches").textContent = matches.length ? `${matchNumber + 1} of ${matches.length}` : none;
  if (matches.length) reveal(matches[matchNumber]);
}

let beforeSearch = null;
byId("search").oninput = (event) => {
  // What was unfolded for half a word folds again.
  beforeSearch ??= unfolded.slice();
  unfolded.set(beforeSearch);
  const wanted = event.target.value.trim().toLowerCase();
  const [whole, starting, inside] = [[], [], []];
  lowered.forEach((name, i) => {
    const at = wanted ? name.indexOf(wanted) : -1;
    if (at >= 0) (name === wanted ? whole : at === 0 ? starting : inside).push(i);
  });
  [matches, matchNumber, selected] = [whole.concat(starting, inside), 0, -1];
  refresh();
  showMatch();
};
byId("search").onblur = () => (beforeSearch = null);
byId("search").onkeydown = (event) => {
  if (event.key !== "Enter" || !matches.length) return;
  matchNumber = (matchNumber + (event.shiftKey ? matches.length - 1 : 1)) % matches.length;
  showMatch();
};
view.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step ? shown[shown.indexOf(selected) + step] : selected;
  if (!(step || event.key === "Enter") || !(next >= 0)) return;
  event.preventDefault();
  selected = next;
  if (step) refresh();
  else toggle(next);
  view.scrollTop = (shown.indexOf(next) * ROW - view.clientHeight / 2) / stretch();
};
byId("fold").onclick = () => (unfolded.fill(0), refresh());
byId("unfold").onclick = () => (unfolded.fill(1), refresh());
view.onscroll = window.onresize = draw;
refresh();
