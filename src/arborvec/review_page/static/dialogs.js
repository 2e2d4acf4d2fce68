// Modal dialogs.
import { button, h } from "./elements.js";
import { finder } from "./finder.js";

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
  (form.querySelector("[type=radio]:checked") ?? form.querySelector("input, textarea") ?? confirm ?? cancel).focus();
  return Object.assign(promise, { finish, confirm });
}

export const field = (label, input) => h("label.field", h("span", label), input);

// Ctrl-Enter submits its dialog.
export function textArea(properties) {
  const area = h("textarea", properties);
  area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && area.form.requestSubmit());
  return area;
}

export function pickNode(title, options, note) {
  const box = finder({ label: "Search by name, alias or meaning", ...options, onPick: (node) => picked.finish(node) });
  const picked = ask(title, [note && h("p.faint", note), box.element]);
  return picked;
}
