// Talking to the server: reading, changing, and noticing what was changed elsewhere.
import { byId, fill, h, withCode } from "./elements.js";
import { translated } from "./language.js";
import { clearNotices, notify } from "./notices.js";

const [POLL_MS, QUICK_POLL_MS] = [1500, 300];
const STOPPED = [
  "arborvec review has stopped.",
  "Every earlier change is saved. Run the command again, and open the link that it prints.",
];
const NO_DATABASE = [
  "The database cannot be reached.",
  "Every earlier change is saved, and the page goes on by itself when Neo4j is back. `arborvec db start` starts the local one.",
];

export let state = null;
const listeners = [];
let changes = Promise.resolve();
let [unsaved, unsavedAside, started, inTrouble] = [0, 0, 0, false];

export const onChange = (listener) => listeners.push(listener);
export const saved = () => changes;
export const isSaving = () => unsaved > 0;

// An error that has been put before the user, or that its catcher will show.
const failure = (message, more) => Object.assign(new Error(message), { shown: true }, more);

function showTrouble(message) {
  inTrouble = Boolean(message);
  const banner = Object.assign(byId("trouble"), { hidden: !message });
  const content = message && h("span", h("strong", message[0]), " ", withCode(message[1]));
  if (banner.textContent !== content?.textContent) fill(banner, content);
}

export async function request(path, query = {}, body = undefined) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, sent).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 413) throw failure("That is over 16 MB. Add it from a file with `arborvec add`.");
  const { error, cause } = (await response?.json().catch(() => null)) ?? {};
  const trouble = !response || response.status === 403 ? STOPPED : cause === "ConnectionLost" && NO_DATABASE;
  if (!trouble) throw failure(error ?? "The server failed. The terminal of arborvec review has the cause.");
  showTrouble(trouble);
  throw failure(`${trouble[0]} Try again when it is back.`, { isTrouble: true });
}

export const read = async (...asked) => JSON.parse(await (await request(...asked)).text(), translated);

// Gives null if a change from this page overtook the answer. Listeners hear of that change.
export async function readSettled(...asked) {
  const [before, wasSaving] = [started, unsaved];
  const answer = await read(...asked);
  return wasSaving || started !== before ? null : answer;
}

function adopt(next, cause) {
  const differs = JSON.stringify(next) !== JSON.stringify(state);
  if (cause === "poll" && state && !unsavedAside && next.revision !== state.revision) {
    cause = "elsewhere";
    const isNew = next.latest && next.latest.number >= (state.latest?.number ?? 0);
    notify(`The tree was changed elsewhere${isNew ? `: ${next.latest.action} ${next.latest.summary}` : ""}. The page is up to date.`);
  }
  const wasInTrouble = inTrouble;
  showTrouble(null);
  if (wasInTrouble) {
    clearNotices();
    notify("The connection is back.");
  }
  state = next;
  if (differs || wasInTrouble || cause !== "poll") for (const listener of listeners) listener(cause);
}

function showSaving() {
  const count = unsaved + unsavedAside;
  byId("saving").textContent = count > 1 ? `Saving ${count} changes…` : count ? "Saving…" : "";
}

// Changes are sent one after another, so the user need not wait for one before making the next.
export function change(action, body) {
  [unsaved, started] = [unsaved + 1, started + 1];
  clearNotices();
  showSaving();
  const done = changes.then(async () => {
    let answer = null;
    try {
      return (answer = await read(`do/${action}`, {}, body));
    } finally {
      const next = answer?.state ?? (await read("state").catch(() => null));
      unsaved -= 1;
      showSaving();
      if (next) adopt(next, answer ? action : "refusal");
    }
  });
  changes = done.catch(() => {});
  return done;
}

// For a change that waits for the encoder or the ranker. No other change waits behind it.
export async function changeAside(action, body) {
  unsavedAside += 1;
  clearNotices();
  showSaving();
  try {
    const answer = await changes.then(() => read(`do/${action}`, {}, body));
    const next = (await readSettled("state").catch(() => null)) ?? state;
    adopt(next, action);
    return answer;
  } finally {
    unsavedAside -= 1;
    showSaving();
  }
}

export async function poll() {
  try {
    const next = await readSettled("state");
    if (next) adopt(next, "poll");
  } catch (error) {
    if (!error.shown) throw error;
    if (!error.isTrouble) showTrouble(["The tree cannot be read.", error.message]);
  }
}

export async function watch() {
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  document.addEventListener("visibilitychange", poll);
  for (;;) {
    if (!state || !document.hidden) await poll();
    for (let waited = 0; waited < POLL_MS && !(waited && state?.ranking); waited += QUICK_POLL_MS) {
      await new Promise((wake) => setTimeout(wake, QUICK_POLL_MS));
    }
  }
}
