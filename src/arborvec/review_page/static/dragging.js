// Dragging rows onto their new parent. The browser's own dragging ends when a row scrolls away.
import { h, named } from "./elements.js";

const START_PIXELS = 6;
const EDGE_PIXELS = 30;
const UNFOLD_MS = 700;

export function allowDragging(view, topLevel, drop) {
  view.element.addEventListener("pointerdown", (down) => {
    const row = view.rowAt(down.target);
    // A finger scrolls, and moves nodes with the Move button.
    if (!row || down.button || down.pointerType === "touch") return;
    const nodes = view.marked.has(row.key) ? view.selection : [row];
    const label = h("div.dragged", named(nodes));
    const listening = new AbortController();
    const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal });
    let [pointer, target, since, timer] = [down, null, 0, null];

    function aim() {
      const under = document.elementFromPoint(pointer.clientX, pointer.clientY)?.closest(".row, .top-level");
      const next = under && !nodes.some((node) => node.key === under.node?.key) ? under : null;
      if (next === target) return;
      target?.classList.remove("target");
      next?.classList.add("target");
      [target, since] = [next, performance.now()];
    }

    function tick() {
      const { top, bottom } = view.element.getBoundingClientRect();
      const y = pointer.clientY;
      if (target !== topLevel) view.element.scrollTop += 12 * ((y > bottom - EDGE_PIXELS) - (y < top + EDGE_PIXELS));
      aim();
      if (target?.ariaExpanded === "false" && performance.now() - since > UNFOLD_MS) {
        since = Infinity;
        view.unfold(target.node.key, true);
      }
    }

    function end() {
      listening.abort();
      clearInterval(timer);
      label.remove();
      target?.classList.remove("target");
      document.body.classList.remove("dragging");
    }

    on("pointermove", (event) => {
      pointer = event;
      if (!timer && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < START_PIXELS) return;
      timer ??= setInterval(tick, 30);
      document.body.classList.add("dragging");
      document.body.append(label);
      label.style.translate = `${event.clientX + 14}px ${event.clientY + 10}px`;
      aim();
    });
    on("pointerup", () => {
      end();
      if (target) drop(nodes, target.node ?? { key: "" });
    });
    on("pointercancel", end);
    on("keydown", (event) => event.key === "Escape" && end());
  });
}
