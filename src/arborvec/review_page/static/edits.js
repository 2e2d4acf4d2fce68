// The changes that the queues and the tree share. Each says what it did, and offers to undo it.
import { ask, field, pickNode } from "./dialogs.js";
import { button, counted, fill, h, named, path, quoted } from "./elements.js";
import { withoutKeys } from "./gestures.js";
import { language, languageName, ownName } from "./language.js";
import { complain, notify } from "./notices.js";
import { change, changeAside, read, saved, state } from "./server.js";

const RECENT_PARENTS = 3;
let recentParents = [];
const ownStamps = new Set();
const keysOf = (nodes) => nodes.map((node) => node.key);
const under = (parent) => (parent.key ? `under ${quoted(parent.name)}` : "at the top level");

// The nodes as the user saw them. The server changes nothing if one differs now.
const asSeen = (nodes) => Object.fromEntries(nodes.filter((n) => n.key).map((n) => [n.key, [ownName(n), n.parent]]));

export function report({ entry }, message, ...more) {
  if (entry) ownStamps.add(entry.stamp);
  notify(message, entry && button("Undo", "", () => undo(entry)), more);
}

// `message` may be a function of the result. It is not shown if the change turns out to be none.
export async function save(action, body, seen, message, send = change) {
  const answer = await send(action, { ...body, expect: asSeen(seen) });
  if (answer.state && !answer.entry) notify("That changed nothing.");
  else report(answer, message.call?.(null, answer.result) ?? message);
  return answer;
}

// For a change that has no dialog to show its refusal in. Gives nothing if it was refused.
export function attempt(saving) {
  return saving.catch((error) => {
    if (!error.shown) throw error;
    complain(error.message);
  });
}

export function move(nodes, parent, verb = "Moved") {
  const body = { keys: keysOf(nodes), under: parent.key };
  return attempt(save("move", body, [...nodes, parent], `${verb} ${named(nodes)} ${under(parent)}.`));
}

export function merge(node, into) {
  const message = `Merged ${quoted(node.name)} into ${quoted(into.name)}.`;
  return attempt(save("merge", { key: node.key, other: into.key }, [node, into], message));
}

export function keepApart(node, other) {
  const message = `Kept both ${quoted(node.name)} and ${quoted(other.name)}.`;
  return attempt(save("keep_apart", { key: node.key, other: other.key }, [node, other], message));
}

// When the last suggestions are rejected, the ranker is asked for more.
export function reject(node, parents, areLast) {
  const which = parents.length === 1 ? quoted(parents[0].name) : counted(parents.length, "parent");
  const body = { key: node.key, keys: keysOf(parents) };
  const message = `Rejected ${which} for ${quoted(node.name)}.`;
  return attempt(save("reject", body, [node, ...parents], message, areLast ? changeAside : change));
}

export const otherKind = (node) => (node.category ? "an item" : "a category");

// One that waits gets new suggestions, since items and categories go to different levels.
export function switchKind(node) {
  const body = { keys: [node.key], kind: node.category ? "item" : "category" };
  const message = `${quoted(node.name)} is now ${otherKind(node)}.`;
  return attempt(save("kind", body, [node], message));
}

export function remove(nodes, verb = "Removed") {
  return attempt(save("remove", { keys: keysOf(nodes) }, nodes, `${verb} ${named(nodes)}.`));
}

// While another language is shown, it is that label which changes.
export function rename(node) {
  const label = node.untranslated ? "" : node.name;
  const [input, keep] = [h("input", { value: label, required: true }), h("input", { type: "checkbox" })];
  const submit = () => {
    const name = input.value.trim();
    if (name === label) return notify("Nothing was changed.");
    if (language) return save("edit", { key: node.key, label: { [language]: name } }, [node], `${quoted(ownName(node))} is ${quoted(name)} in ${languageName(language)}.`);
    const message = `Renamed ${quoted(node.name)} to ${quoted(name)}${keep.checked ? ", and kept the old name as an alias" : ""}.`;
    return save("rename", { key: node.key, name, keep_alias: keep.checked }, [node], message);
  };
  const content = language
    ? field(`Label in ${languageName(language)}`, input)
    : [field("Name", input), h("label", keep, ` Keep ${quoted(node.name)} as an alias`)];
  const asked = ask(`Rename ${quoted(node.name)}`, content, { action: "Rename", submit });
  input.select();
  return asked;
}

export async function nodeAt(key) {
  return (key && (await withoutKeys(read("node", { key }))).node) || { key: "", name: "Top level", path: [] };
}

export function newCategory(parent, members = [], name = "") {
  const [input, definition, place] = [h("input", { value: name, required: true }), h("input"), h("span", path(parent))];
  const changePlace = async () => {
    parent = (await pickNode("Where does the category go?", { asking: [["near", parent.key], ["parents", 1]] })) ?? parent;
    fill(place, path(parent));
    input.focus();
  };
  const submit = () => {
    const body = { name: input.value.trim(), under: parent.key, definition: definition.value.trim(), keys: keysOf(members) };
    const holding = members.length ? `, with ${named(members)} in it` : "";
    return save("category", body, [parent, ...members], `Made ${quoted(body.name)} ${under(parent)}${holding}.`);
  };
  const content = [
    field("Name", input),
    h("div.field", h("span", "Goes under"), h("div.place", place, button("Change…", "", changePlace))),
    field("Definition, if you like. It helps newcomers to find the category.", definition),
  ];
  const title = members.length ? `New category for ${named(members)}` : "New category";
  return ask(title, content, { action: "Make category", submit });
}

// Gives a node, or {name} for a category that is yet to be made. A `further` parent must exist.
export async function pickParent(title, nodes, near, { further = false } = {}) {
  const own = new Set(keysOf(nodes));
  const extra = (name) => name && !further && { name, label: `Make a new category ${quoted(name)}…` };
  const asking = [["near", near], ["parents", 1], ...recentParents.map((key) => ["recent", key])];
  const barred = (parent) => {
    if (further && !parent.key) return "it is no concept";
    if (own.has(parent.key) || parent.path.some((up) => own.has(up.key))) return "nothing can go under itself";
    if (further && parent.key === nodes[0].parent) return "it is the parent already";
    const by = nodes.find((node) => node.rejected?.some((each) => each.key === parent.key));
    return by && `you rejected it for ${quoted(by.name)}`;
  };
  const parent = await pickNode(title, { asking, extra, barred });
  if (parent?.key) recentParents = [...new Set([parent.key, ...recentParents])].slice(0, RECENT_PARENTS);
  return parent;
}

export function undo(entry) {
  const done = ({ result }) => notify(`Undid: ${result.action} ${result.summary}.`, button("Redo", "", redo));
  return attempt(change("undo", { stamp: entry.stamp }).then(done));
}

export async function redo() {
  await saved();
  if (!state.undone) return notify("There is nothing to redo.");
  const done = (answer) => report(answer, `Redid: ${answer.result.action} ${answer.result.summary}.`);
  return attempt(change("redo", { number: state.undone.number }).then(done));
}

// One key never takes back what another tab or a command did, without asking.
export async function undoLatest() {
  await saved();
  // The change that was just saved is noted as this page's in a later step.
  await new Promise((wake) => setTimeout(wake));
  const entry = state.latest;
  if (!entry?.undoable) return notify("There is nothing to undo.");
  const question = h("p", `${entry.action} ${entry.summary}`);
  const note = h("p.faint", "It was made elsewhere, or before this page was loaded.");
  if (ownStamps.has(entry.stamp) || (await ask("Undo the latest change?", [question, note], { action: "Undo" }))) {
    await undo(entry);
  }
}
