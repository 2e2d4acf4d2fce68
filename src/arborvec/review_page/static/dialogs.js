// Modal dialogs, and the search box that finds a node.
import { above, button, fill, h } from "./elements.js";
import { read } from "./server.js";

let ids = 0;

// Gives what `submit` gave, or nothing if it was cancelled. A refusal is shown, and it stays open.
export function ask(title, content, { action, submit = () => true, busy } = {}) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = action && h("button.primary", action);
  const status = h("span.faint", { role: "status" });
  const cancel = button(action ? "Cancel" : "Close", "", () => finish());
  const form = h("form", content, problem, h("div.buttons", status, cancel, confirm));
  const heading = h("h2", { id: `dialog-${ids++}` }, title);
  const dialog = document.body.appendChild(h("dialog", heading, form));
  const { promise, resolve } = Promise.withResolvers();
  const finish = (answer) => {
    dialog.close();
    dialog.remove();
    resolve(answer);
  };
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.onclose = () => finish();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!confirm || form.ariaBusy) return;
    [form.ariaBusy, problem.textContent, status.textContent] = [true, "", busy ?? ""];
    try {
      finish(await submit());
    } catch (error) {
      if (!error.shown) throw error;
      [form.ariaBusy, problem.textContent, status.textContent] = [null, error.message, ""];
    }
  };
  dialog.showModal();
  (form.querySelector("input:checked") ?? form.querySelector("input, textarea") ?? confirm ?? cancel).focus();
  return Object.assign(promise, { finish, confirm });
}

export const field = (label, input) => h("label.field", h("span", label), input);

// `asking` has the search's further parameters: with "near", nodes are listed while the box is empty.
// `extra` makes one more option of the text.
export function finder({ label, onPick, asking = [], allowed = () => true, extra = () => null }) {
  const list = h("ul.matches", { id: `matches-${ids++}`, role: "listbox", ariaLabel: "Matches" });
  const none = h("p.faint", { role: "status" });
  const input = h("input", { role: "combobox", ariaLabel: label, placeholder: label, ariaAutoComplete: "list", ariaExpanded: false });
  Object.assign(input, { autocomplete: "off", spellcheck: false }).setAttribute("aria-controls", list.id);
  let [found, at, searching] = [[], 0, Promise.resolve()];

  function highlight(index) {
    at = (index + found.length) % found.length || 0;
    for (const [place, option] of [...list.children].entries()) option.ariaSelected = place === at;
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function show(nodes, message = "") {
    const options = (found = nodes).map((node, place) => {
      const alias = node.alias && h("span.faint", ` (also called ${node.alias})`);
      const content = node.label ? h("strong", node.label) : [h("strong", node.name), alias, h("span.above.faint", above(node)), node.recent && h("span.badge", "recent")];
      return h("li", { id: `${list.id}-${place}`, role: "option", onclick: () => onPick(node) }, content);
    });
    fill(list, options);
    [input.ariaExpanded, none.textContent] = [nodes.length > 0, message];
    highlight(0);
  }

  async function search() {
    const text = input.value;
    try {
      const nodes = (await read("search", [["text", text], ...asking])).filter(allowed);
      if (text !== input.value) return;
      const more = extra(text.trim()) || [];
      if (!text.trim()) show(nodes, nodes.length ? "Nearby. Type to search the whole tree." : "");
      else if (nodes[0]?.loose) show([more, nodes].flat(), "Nothing matches every word. These match one.");
      else show([nodes, more].flat(), nodes.length ? "" : "No name or alias matches that.");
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
    if (step) highlight(at + step);
    else if (found[at]) onPick(found[at]);
  };
  list.onmousedown = (event) => event.preventDefault();
  if (asking.length) searching = search();
  const clear = () => {
    input.value = "";
    show([]);
  };
  return { element: h("div.finder", input, h("div.found", none, list)), input, clear };
}

export function pickNode(title, options, note) {
  const box = finder({ label: "Search by name or alias", ...options, onPick: (node) => picked.finish(node) });
  const picked = ask(title, [note && h("p.faint", note), box.element]);
  return picked;
}
