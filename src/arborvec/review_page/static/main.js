// The page: its header, which view the address shows, and which command a key runs.
import { addTerms, download } from "./batches.js";
import { redo, undoLatest } from "./edits.js";
import { button, byId, counted, fill, h, number } from "./elements.js";
import { showKeys } from "./help.js";
import { HistoryPane } from "./history.js";
import { languageMenu } from "./language.js";
import { complain } from "./notices.js";
import { Queue } from "./queue.js";
import { onChange, state, watch } from "./server.js";
import { TreePane } from "./tree.js";

const QUEUES = { newcomers: "Newcomers", duplicates: "Duplicates", misplaced: "Misplaced", names: "Names" };
const views = new Map([
  ...Object.entries(QUEUES).map(([kind, label]) => [kind, new Queue(kind, label)]),
  ["tree", new TreePane()],
  ["history", new HistoryPane()],
]);
const tabs = new Map([...views].map(([name, view]) => [name, h("a", { href: `#${name}` }, view.label, h("span.tally"))]));
const languages = languageMenu(() => {
  views.get(current).refresh();
  views.get(current).focus();
});
let current = null;

function nextQueue() {
  const kinds = Object.keys(QUEUES).filter((kind) => !tabs.get(kind).hidden);
  location.hash = kinds[(kinds.indexOf(current) + 1) % kinds.length];
}

const downloadTree = () => download(current === "tree" ? views.get("tree").view.cursor : null);
const EVERYWHERE = {
  u: undoLatest,
  "Ctrl+z": undoLatest,
  "Shift+U": redo,
  "Ctrl+Shift+z": redo,
  "Ctrl+y": redo,
  p: addTerms,
  d: downloadTree,
  "?": showKeys,
  q: nextQueue,
  t: () => (location.hash = "tree"),
  h: () => (location.hash = "history"),
};

function showAddress() {
  if (!state) return;
  const [, name, key] = location.hash.match(/^#(\w+)\/?(.*)/) ?? [];
  current = views.has(name) ? name : state.counts.newcomers ? "newcomers" : "tree";
  for (const [each, view] of views) {
    view.element.hidden = each !== current;
    tabs.get(each).ariaCurrent = each === current ? "page" : null;
  }
  showState();
  views.get(current).open(new URLSearchParams(`key=${key ?? ""}`).get("key"));
}

function showState() {
  document.title = `${state.tree}: arborvec review`;
  byId("name").textContent = state.tree;
  languages.update(state);
  byId("size").textContent = counted(state.entities, "node");
  for (const kind of Object.keys(QUEUES)) {
    const count = state.counts[kind];
    tabs.get(kind).lastChild.textContent = count ? number(count) : "";
  }
  tabs.get("names").hidden = !state.counts.names && current !== "names";
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  if (ctrlKey || metaKey) return `Ctrl+${shiftKey ? "Shift+" : ""}${key.toLowerCase()}`;
  return isLetter ? (shiftKey ? `Shift+${key.toUpperCase()}` : key.toLowerCase()) : key;
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches?.("input, textarea, select") || document.querySelector("dialog[open]");
  const isPressing = event.target.matches?.("button, a") && ["Enter", " "].includes(event.key);
  if (!current || isTyping || isPressing || event.altKey || event.defaultPrevented) return;
  const key = nameOf(event);
  const command = views.get(current).commandFor(key, event.repeat) || (!event.repeat && EVERYWHERE[key]);
  if (!command) return;
  event.preventDefault();
  command();
});

// After a click on a button, Enter should accept, and not press that button again.
addEventListener("click", (event) => {
  const isButton = event.detail && event.target.closest("button") && !event.target.closest("dialog");
  if (isButton || event.target.closest("a")?.href === location.href) views.get(current)?.focus();
});

// A read that failed. Trouble with the connection has its banner already.
addEventListener("unhandledrejection", (event) => {
  if (!event.reason?.shown) return;
  event.preventDefault();
  if (!event.reason.isTrouble) complain(event.reason.message);
});

addEventListener("hashchange", showAddress);
onChange((cause) => {
  showState();
  if (current) return views.get(current).refresh(cause);
  fill(byId("tabs"), [...tabs.values()]);
  fill(byId("tools"), languages.element, button("Add terms…", "P", addTerms), button("Download…", "D", downloadTree), button("Undo", "U", undoLatest), button("Redo", "", redo), button("Keys", "?", showKeys));
  fill(byId("views"), [...views.values()].map((view) => view.element));
  showAddress();
});
watch();
