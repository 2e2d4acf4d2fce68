// What each queue shows of an item, and what its keys do.
//
// `queue.settle(saving, item)` moves on at once, and brings the item back if the change is refused.
import { correct, unreject } from "./concept.js";
import * as edits from "./edits.js";
import { above, button, h, link, path, quoted, someChildren } from "./elements.js";
import { notify } from "./notices.js";
import { state } from "./server.js";

export function scoreText(score) {
  if (!state.calibrated) return score.toFixed(2);
  return score < 0.005 ? "<1%" : `${Math.min(99, Math.round(100 * score))}%`;
}

function meter(score) {
  if (score === null) return null;
  const bar = h("span.meter");
  bar.style.setProperty("--share", `${100 * Math.max(0, Math.min(1, score))}%`);
  return h("span.score", scoreText(score), bar);
}

function parentLines(parent, node, note) {
  const names = someChildren(parent, node.key);
  return [
    h("div", path(parent), note),
    h("div.beside.faint", { title: names }, names ? `Beside ${names}` : "It would be the only child."),
  ];
}

function heading(node, item, note) {
  return [
    note ? h("div.titled", h("h2", node.name), note) : h("h2", node.name),
    node.definition && h("p.definition", node.definition),
    item.reason && h("p.beside.faint", { title: item.reason }, `Why the first: ${item.reason}`),
  ];
}

async function chooseParent(item, queue, verb) {
  const near = queue.choice ?? (await edits.nodeAt(""));
  const parent = await edits.pickParent(`Where does ${quoted(item.node.name)} go?`, [item.node], near.key);
  if (parent?.label) return edits.newCategory(near, [item.node], parent.name);
  if (parent) queue.settle(edits.move([item.node], parent, verb), item);
}

function elsewhere(item, queue, verb) {
  const newCategory = async () => edits.newCategory(queue.choice ?? (await edits.nodeAt("")), [item.node]);
  return [
    { label: "Other parent…", keys: ["/", "m"], run: () => chooseParent(item, queue, verb) },
    { label: "New category…", keys: ["n"], run: newCategory },
  ];
}

function newcomer(item, queue) {
  const { node, twin } = item;
  const reject = (parents) => parents.length && queue.drop(parents, edits.reject(node, parents, parents.length === item.choices.length));
  const mergeTwin = () => queue.settle(edits.merge(node, twin), item);
  const isTwin = twin && h("div.warning",
    h("span", "It may be a duplicate of ", h("strong", twin.name), h("span.above.faint", above(twin))),
    h("div.buttons", button("Merge into it", "G", mergeTwin), button("It is another thing", "", () => edits.keepApart(node, twin))));
  const takeBack = (parent) => Object.assign(button("Take back", "", () => unreject(node, parent), ".link"), { ariaLabel: `Take back: ${parent.name}` });
  return {
    top: [heading(node, item, state.has_kinds && h("span.badge", node.category ? "category" : "item")), isTwin],
    // With a warning, no choice is highlighted, so that Enter alone files nothing.
    warning: twin?.key,
    unchosen: twin && (() => notify(`It may be a duplicate of ${quoted(twin.name)}. G merges it, and a parent's number files it.`)),
    below: node.rejected.length > 0 && h("p.rejected", h("span.faint", "Rejected:"), node.rejected.map((parent) => h("span", h("s", parent.name), " ", takeBack(parent)))),
    question: item.choices.length ? "Where does it go?" : item.isSaving ? "Looking for more parents…" : "No suggestion is left. Search for its parent.",
    choices: item.choices.map((parent) => ({
      name: parent.name,
      lines: parentLines(parent, node),
      score: meter(parent.score),
      verb: "Accept",
      accept: () => queue.settle(edits.move([node], parent, "Filed"), item),
      reject: parent.key ? () => reject([parent]) : null,
    })),
    commands: [
      ...elsewhere(item, queue, "Filed"),
      { label: "Correct…", keys: ["e", "F2"], run: () => correct(node) },
      state.has_kinds && { label: `It is ${edits.otherKind(node)}`, keys: ["k"], run: () => edits.switchKind(node) },
      { label: "Discard", keys: ["x"], run: () => queue.settle(edits.remove([node], "Discarded"), item) },
      { keys: ["Shift+R"], run: () => reject(item.choices.filter((parent) => parent.key)) },
      twin && { keys: ["g"], run: mergeTwin },
    ],
  };
}

function duplicate(item, queue) {
  const { node, twin } = item;
  const isWaiting = node.parent === null;
  const keepBoth = () => queue.settle(edits.keepApart(node, twin), item);
  return {
    top: [
      h("h2", node.name, h("span.faint", " and "), twin.name),
      isWaiting && h("p.faint", `${quoted(node.name)} is a newcomer.`, node.definition && ` ${node.definition}`),
    ],
    question: isWaiting ? "Is it in the tree already?" : "Are they one thing? Choose the one that stays. The other becomes its alias.",
    choices: item.choices.map((stays) => ({
      name: stays.name,
      lines: [
        h("div", path(stays, link)),
        stays.definition && h("div.faint", stays.definition),
        h("div.beside.faint", stays.children ? `Holds ${someChildren(stays)}` : "It has no children."),
      ],
      verb: "Merge into this",
      accept: () => queue.settle(edits.merge(stays.key === node.key ? twin : node, stays), item),
    })),
    commands: [{ label: "Keep both", keys: ["r", "k"], run: keepBoth }],
  };
}

function misplaced(item, queue) {
  const { node } = item;
  const file = (parent) => queue.settle(edits.move([node], parent, parent.key === node.parent ? "Kept" : "Moved"), item);
  return {
    top: [heading(node, item), node.children > 0 && h("p.beside.faint", `Holds ${someChildren(node)}`)],
    question: "Does it belong elsewhere?",
    choices: item.choices.map((parent) => ({
      name: parent.name,
      lines: parentLines(parent, node, parent.key === node.parent && [" ", h("span.badge", "where it is now")]),
      score: meter(parent.score),
      verb: parent.key === node.parent ? "Keep here" : "Move here",
      accept: () => file(parent),
    })),
    commands: [{ label: "Keep where it is", keys: ["r", "k"], run: () => file(item.choices[1]) }, ...elsewhere(item, queue, "Moved")],
  };
}

function doubtfulName({ node }) {
  const rename = () => edits.rename(node);
  return {
    top: [h("h2", node.name), h("p.faint", "No name was true of all that it holds, so examples stand in.")],
    question: "What should it be called?",
    choices: [{ name: node.name, lines: [h("div", path(node, link)), h("div.faint", `Holds ${someChildren(node)}`)], verb: "Rename…", accept: rename }],
    commands: [{ keys: ["r"], run: rename }],
  };
}

export const CARDS = { newcomers: newcomer, duplicates: duplicate, misplaced, names: doubtfulName };
