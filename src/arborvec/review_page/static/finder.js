// The search box that finds a node: by its labels and notes, and by meaning if no label matches.
import { above, fill, h, quoted } from "./elements.js";
import { read } from "./server.js";

const [TYPING_MS, RETRY_MS] = [200, 800];
const NOBODY = -1;
let ids = 0;

function option(node) {
  if (node.label) return h("strong", node.label);
  const matched = node.matched !== node.name && node.matched;
  const badge = node.recent ? "recent" : { meaning: "by meaning", word: "one word" }[node.by];
  return [
    h("strong", node.name),
    matched && node.by !== "note" && h("span.faint", ` (also called ${matched})`),
    badge && h("span.badge", badge),
    h("span.above.faint", above(node)),
    node.by === "note" && h("div.beside.faint", matched),
  ];
}

// `asking` has the search's further parameters: with "near", nodes are listed while the box is empty.
// `barred` says why a node may not be picked, and `extra` makes one more option of the text.
// Enter takes only a match of a label, or what the arrows have highlighted, unless the pick is `harmless`.
export function finder({ label, onPick, asking = [], barred = () => null, extra = () => null, harmless = false }) {
  const list = h("ul.matches", { id: `matches-${ids++}`, role: "listbox", ariaLabel: "Matches" });
  const status = h("p.faint", { role: "status" });
  const input = h("input", { role: "combobox", ariaLabel: label, placeholder: label, ariaAutoComplete: "list", ariaExpanded: false });
  Object.assign(input, { autocomplete: "off", spellcheck: false }).setAttribute("aria-controls", list.id);
  let [found, at, searching, meaning, steered] = [[], NOBODY, Promise.resolve(), Promise.resolve(), null];

  function highlight(index) {
    at = index;
    for (const [place, each] of [...list.children].entries()) each.ariaSelected = place === at;
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function show(nodes, message = "", isFirstMeant = false) {
    found = nodes;
    fill(list, nodes.map((node, place) => h("li", { id: `${list.id}-${place}`, role: "option", onclick: () => onPick(node) }, option(node))));
    [input.ariaExpanded, status.textContent] = [nodes.length > 0, message];
    highlight(steered ? nodes.findIndex((node) => node.key === steered.key) : isFirstMeant && nodes.length ? 0 : NOBODY);
  }

  const allowed = (nodes) => nodes.filter((node) => !barred(node));

  function showUnlabelled(text, nodes, message) {
    const more = extra(text.trim());
    show([more || [], allowed(nodes)].flat(), message, harmless || Boolean(more));
  }

  async function addByMeaning(text, nodes) {
    await new Promise((wake) => setTimeout(wake, TYPING_MS));
    if (text !== input.value) return;
    const meant = await read("search-by-meaning", { text }).catch(() => []);
    if (text !== input.value) return;
    if (!meant) {
      status.textContent = "No name or alias matches that. Search by meaning starts once the tree has been learnt.";
      setTimeout(() => input.isConnected && addByMeaning(text, nodes), RETRY_MS);
      return;
    }
    const all = [...nodes.filter((node) => node.by === "note"), ...meant, ...nodes];
    const distinct = all.filter((node, place) => all.findIndex(({ key }) => key === node.key) === place);
    showUnlabelled(text, distinct, `No name or alias matches that.${distinct.length ? " These come nearest." : ""}`);
  }

  async function search() {
    const text = input.value;
    steered = null;
    try {
      const nodes = await read("search", [["text", text], ...asking]);
      if (text !== input.value) return;
      if (!text.trim()) return show(allowed(nodes), nodes.length ? "Nearby. Choose with ↓, or type to search the whole tree." : "");
      if (nodes[0]?.by !== "label") {
        showUnlabelled(text, nodes, "No name or alias matches that. Searching by meaning…");
        // One at a time, so that typing does not take up all of the server's threads.
        meaning = meaning.then(() => addByMeaning(text, nodes));
        return;
      }
      const why = barred(nodes[0]);
      show([allowed(nodes), extra(text.trim()) || []].flat(), why ? `${quoted(nodes[0].name)} is left out: ${why}.` : "", !why);
    } catch (error) {
      show([], error.message);
    }
  }

  input.oninput = () => (searching = search());
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    await searching;
    if (!step && !steered && harmless) await meaning;
    if (!found.length) return;
    if (step) {
      highlight(at === NOBODY && step < 0 ? found.length - 1 : (at + step + found.length) % found.length);
      steered = found[at];
    } else if (found[at]) onPick(found[at]);
    else status.textContent = "Nothing is chosen yet. Type a name, or choose with ↓.";
  };
  list.onmousedown = (event) => event.preventDefault();
  if (asking.length) searching = search();
  const clear = () => {
    input.value = "";
    show([]);
  };
  return { element: h("div.finder", input, h("div.found", status, list)), input, clear };
}
