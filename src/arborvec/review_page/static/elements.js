// Making elements. Every string becomes a text node, so a name is never read as markup.

// h("a.faint", {href}, "text"): a tag with its classes, its properties if any, and its children.
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (content[0]?.constructor === Object) Object.assign(element, content.shift());
  return fill(element, content);
}

export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const quoted = (name) => `“${name}”`;
export const named = (nodes) => (nodes.length === 1 ? quoted(nodes[0].name) : counted(nodes.length, "node"));
export const joined = (items, mark) => items.map((item, at) => [at > 0 && mark, item]);
export const address = (view, key) => `#${view}${key ? `/${encodeURIComponent(key)}` : ""}`;
export const link = (node) => h("a", { href: address("tree", node.key) }, node.name);

export function button(label, key, onclick, style = "") {
  const hint = key && h("kbd", { ariaHidden: true }, key);
  return h(`button${style}`, { type: "button", onclick, ariaKeyShortcuts: key || null }, label, hint);
}

const plainName = (node) => h("bdi", node.name);
export const above = (node, show = plainName) => [node.deeper && "… › ", joined(node.path.map(show), " › ")];

// "A › B › C", ending in the node's own name.
export function path(node, show = plainName) {
  return h("span.path", h("span.faint", above(node, show), node.path.length > 0 && "\u00a0› "), h("strong", show(node)));
}

export function someChildren(node, except) {
  const names = node.some.filter((child) => child.key !== except).map((child) => child.name);
  const more = node.children - node.some.length;
  return names.join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export function emptyState(title, advice, ...actions) {
  return h("div.empty", h("h2", title), h("p.faint", withCode(advice)), h("div.buttons", actions));
}
