// Editing what a concept says: its wording, its further parents, its pin and its rejections.
import { ask, field, textArea } from "./dialogs.js";
import { attempt, pickParent, save } from "./edits.js";
import { button, h, quoted } from "./elements.js";
import { withoutKeys } from "./gestures.js";
import { language, languageName, ownName } from "./language.js";
import { notify } from "./notices.js";
import { changeAside, read, state } from "./server.js";

const edit = (node, body, message, ...others) => attempt(save("edit", { key: node.key, ...body }, [node, ...others], message));

function labelRow(tag, text = "") {
  const code = tag
    ? h("span", languageName(tag), h("span.faint", ` ${tag}`))
    : h("input", { ariaLabel: "Language code", placeholder: "Code, such as de", pattern: "[A-Za-z]{2,3}(-[A-Za-z0-9]+)*" });
  const input = h("input", { value: text, lang: tag, ariaLabel: tag ? `Label in ${languageName(tag)}` : "Label in that language" });
  if (!tag) input.oninput = () => (code.required = Boolean(input.value));
  return Object.assign(h("div.label-row", code, input), { entry: () => [tag || code.value.trim(), input.value.trim()] });
}

// Only what the user changed is sent, so that another's edit of the other fields stays.
export async function editWording({ key }) {
  const { node } = await withoutKeys(read("node", { key }));
  if (!node) return;
  const [definition, aliases] = [textArea({ value: node.definition ?? "", rows: 6 }), textArea({ value: node.aliases.join("\n"), rows: 5 })];
  const shown = { definition: definition.value, aliases: aliases.value };
  const labels = { ...(language && { [language]: "" }), ...node.labels };
  const rows = h("div.label-rows", Object.entries(labels).map(([tag, text]) => labelRow(tag, text)), labelRow(""));
  const another = () => rows.appendChild(labelRow("")).firstChild.focus();
  const submit = () => {
    const lines = aliases.value === shown.aliases ? node.aliases : aliases.value.split("\n").map((line) => line.trim()).filter(Boolean);
    const label = [...rows.children].map((row) => row.entry()).filter(([tag, text]) => tag && text !== (labels[tag] ?? ""));
    const body = {
      alias: lines.filter((line) => !node.aliases.includes(line)),
      drop_alias: node.aliases.filter((alias) => !lines.includes(alias)),
      label: Object.fromEntries(label),
      ...(definition.value !== shown.definition && { definition: definition.value.trim() }),
    };
    const changed = ["definition" in body && "definition", body.alias.length + body.drop_alias.length && "aliases", label.length && "labels"].filter(Boolean);
    if (!changed.length) return notify("Nothing was changed.");
    return save("edit", { key, ...body }, [node], `Changed the ${new Intl.ListFormat("en-GB").format(changed)} of ${quoted(node.name)}.`);
  };
  const own = language ? ` in ${languageName(state.language)}` : "";
  const content = [
    field(`Definition${own}`, definition),
    field(`Aliases${own}, one a line`, aliases),
    h("div.field", h("span", "Labels in other languages. An empty one is taken off."), rows),
    button("Add a language", "", another, ".link"),
  ];
  return ask(`Edit ${quoted(node.name)}`, content, { action: "Save", submit });
}

// A waiting newcomer is ranked again for its new wording.
export function correct(node) {
  const [name, definition] = [h("input", { value: ownName(node), required: true }), textArea({ value: node.definition ?? "", rows: 3 })];
  const submit = () => {
    const body = { key: node.key, name: name.value.trim(), definition: definition.value.trim() };
    if (body.name === ownName(node) && body.definition === (node.definition ?? "")) return notify("Nothing was changed.");
    return save("correct", body, [node], `Corrected ${quoted(body.name)}. Its suggestions are new.`, changeAside);
  };
  const content = [field("Name", name), field("Definition", definition)];
  return ask(`Correct ${quoted(node.name)}`, content, { action: "Save", submit, busy: "Finding parents…" });
}

export async function addParent(node) {
  const parent = await pickParent(`Put ${quoted(node.name)} also under…`, [node], node.parent, { further: true });
  return parent && edit(node, { also_under: [parent.key] }, `${quoted(node.name)} is now also under ${quoted(parent.name)}.`, parent);
}

export function dropParent(node, parent) {
  return edit(node, { not_under: [parent.key] }, `${quoted(node.name)} is no longer under ${quoted(parent.name)}.`);
}

export function moveLink(node, from, to) {
  const message = `${quoted(node.name)} is now also under ${quoted(to.name)}, and no longer under ${quoted(from.name)}.`;
  return edit(node, { not_under: [from.key], also_under: [to.key] }, message, to);
}

export const unpin = (node) => edit(node, { unpin: true }, `Released the pin of ${quoted(node.name)}.`);

export function unreject(node, parent) {
  return edit(node, { unreject: [parent.key] }, `Took back the rejection of ${quoted(parent.name)} for ${quoted(node.name)}.`);
}
