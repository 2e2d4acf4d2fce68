// The language in which names are shown. Nothing is the tree's own.
import { fill, h } from "./elements.js";

const names = new Intl.DisplayNames("en", { type: "language" });

export let language = sessionStorage.getItem("language") ?? "";

export function languageName(tag) {
  try {
    return names.of(tag);
  } catch {
    return tag || "No language";
  }
}

// Revives JSON: a node gets its label as `name`, if it has one, and keeps its name as `own`.
export function translated(_, node) {
  if (!language || typeof node?.key !== "string" || typeof node.name !== "string") return node;
  const label = node.labels?.[language];
  return label ? { ...node, name: label, own: node.name } : { ...node, untranslated: true };
}

export const ownName = (node) => node.own ?? node.name;

export function languageMenu(onSwitch) {
  const element = h("select", { ariaLabel: "Language of the names", hidden: true });
  element.onchange = () => {
    sessionStorage.setItem("language", (language = element.value));
    onSwitch();
  };
  let listed = null;
  function update({ language: own, languages }) {
    const tags = [...new Set(["", ...languages, language])];
    if (listed === `${tags}`) return;
    listed = `${tags}`;
    fill(element, tags.map((tag) => h("option", { value: tag, selected: tag === language }, languageName(tag || own))));
    element.hidden = tags.length < 2;
  }
  return { element, update };
}
