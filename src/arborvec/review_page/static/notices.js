// The line at the foot of the page, which says what the last action did or why it was refused.
import { button, byId, fill, h } from "./elements.js";

export function clearNotices() {
  fill(byId("problem"));
  fill(byId("notice"));
}

// A refusal stays until the user acts again, whatever is saved after it.
export function notify(text, ...actions) {
  fill(byId("notice"), h("span", { title: text }, text), actions);
}

export function complain(text) {
  fill(byId("notice"));
  fill(byId("problem"), h("span", text), button("Dismiss", "", clearNotices));
}
