// The list of keys.
import { ask } from "./dialogs.js";
import { h } from "./elements.js";

const KEYS = {
  "In a queue": [
    ["Enter, A", "Accept the highlighted choice"],
    ["1 to 5", "Accept that choice"],
    ["↑, ↓", "Highlight another"],
    ["R", "Reject it, or keep things as they are"],
    ["Shift-R", "Reject all five, and get more"],
    ["S, →, ←", "Skip, or go back"],
    ["/", "Search for another parent"],
    ["N", "Put it in a new category"],
    ["G", "Merge it into its duplicate"],
    ["E", "Correct its name or definition"],
    ["K", "Switch between item and category"],
    ["X", "Discard the newcomer"],
    ["B", "Accept all above a score"],
  ],
  "In the tree": [
    ["↑, ↓, ←, →", "Go, fold and unfold"],
    ["Space", "Select several, as do Shift and Ctrl with a click"],
    ["/", "Search"],
    ["M", "Move, or drag with the mouse"],
    ["Ctrl-X, Ctrl-V", "Cut, and paste under a node"],
    ["A", "Give it a further parent"],
    ["R", "Rename"],
    ["E", "Edit its definition, aliases and labels"],
    ["G", "Merge"],
    ["N", "Make a category"],
    ["Del", "Remove, or take out a link"],
  ],
  Everywhere: [
    ["U, Ctrl-Z", "Undo"],
    ["Shift-U, Ctrl-Y", "Redo"],
    ["Q, T, H", "Next queue, tree, history"],
    ["P", "Paste new terms"],
    ["D", "Download"],
  ],
};

export function showKeys() {
  const entry = ([keys, what]) => [h("dt", keys.split(", ").map((key) => h("kbd", key))), h("dd", what)];
  const groups = Object.entries(KEYS).map(([title, keys]) => h("div", h("h3", title), h("dl", keys.map(entry))));
  return ask("Keys", h("div.keys", groups));
}
