// What is done to many nodes at once: adding terms, accepting above a score, and downloading.
import { scoreText } from "./cards.js";
import { ask, field } from "./dialogs.js";
import { attempt, report, save } from "./edits.js";
import { counted, fill, h, number, quoted } from "./elements.js";
import { notify } from "./notices.js";
import { changeAside, read, request, saved, state } from "./server.js";

const ROWS_PREVIEWED = 200;
const FORMATS = {
  csv: "Table, which can be edited and imported again",
  xlsx: "Excel workbook, which can be edited and imported again",
  parquet: "Parquet table",
  json: "Nested JSON",
  graphml: "GraphML, for Gephi and NetworkX",
  dot: "Graphviz",
  skos: "SKOS, in Turtle",
  synonyms: "Synonym rules for a search engine",
  paths: "One path a line",
  svg: "Vector picture",
  png: "Picture",
  html: "One offline page",
};

export async function addTerms() {
  const text = h("textarea", { rows: 9, required: true, spellcheck: false, placeholder: "Cat hammocks\nOat milk\nE-bike chargers" });
  text.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && text.form.requestSubmit());
  const note = state.takes_terms
    ? "Each waits in the queue with its suggested parents. Cells from a spreadsheet work too, with the headings name and definition."
    : "This tree was built from your own vectors, so a term needs its parent. Paste cells with the headings name and parent, or run arborvec add with vectors.";
  const submit = async () => {
    const answer = await changeAside("add", { text: text.value });
    const { waiting, added, skipped } = answer.result;
    const parts = [
      waiting && `${counted(waiting, "term waits", "terms wait")} for review.`,
      added && `${counted(added, "term was", "terms were")} filed.`,
      skipped && `${counted(skipped, "term is", "terms are")} in the tree already.`,
    ];
    report(answer, parts.filter(Boolean).join(" "));
    if (waiting) location.hash = "#newcomers";
  };
  const busy = state.warm ? "Finding parents…" : "Loading the models, which is done only once…";
  await ask("Add terms", [field("Terms, one a line", text), h("p.faint", note)], { action: "Add", submit, busy });
}

export async function acceptInBulk() {
  await saved();
  const rows = await attempt(read("best-parents"));
  if (!rows) return;
  const range = { min: 0, max: 100, value: 80 };
  const slider = h("input", { type: "range", ariaLabel: "Lowest score, as a slider", ...range });
  const input = h("input", { type: "number", ariaLabel: "Lowest score", required: true, ...range });
  const [count, list] = [h("p", { role: "status" }), h("ul.preview", { tabIndex: 0, ariaLabel: "What will be filed" })];
  let sure = [];
  const submit = () => {
    const body = { confidence: input.value / 100, keys: sure.map((row) => row.key) };
    return save("accept", body, sure.map(({ key, name }) => ({ key, name, parent: null })), `Filed ${counted(sure.length, "newcomer")}.`);
  };
  const content = [h("div.threshold", "Lowest score", input, state.calibrated ? "%" : "hundredths", slider), count, list];
  const asked = ask("Accept all above a score", content, { action: "Accept", submit });
  const update = (value) => {
    const above = rows.filter((row) => value !== "" && row.score >= value / 100);
    sure = above.filter((row) => !row.twin);
    const twins = above.length - sure.length;
    fill(count,
      h("strong", `${number(sure.length)} of ${counted(state.counts.newcomers, "newcomer")}`), " will go under the best parent. ",
      twins > 0 && `${counted(twins, "likely duplicate is", "likely duplicates are")} left out. `,
      sure.length > 1 && h("span.faint", "The least sure are listed first."));
    const shown = sure.slice(-ROWS_PREVIEWED).reverse();
    fill(list, shown.map((row) => h("li", h("span", row.name), h("span.faint", "under ", row.parent), h("span", scoreText(row.score)))));
    Object.assign(asked.confirm, { textContent: `Accept ${number(sure.length)}`, disabled: !sure.length });
  };
  slider.oninput = () => update((input.value = slider.value));
  input.oninput = () => ((slider.value = input.value), update(input.value));
  update(input.value);
  input.select();
}

// `node` is the one selected in the tree, whose subtree can be downloaded alone.
export function download(node) {
  const options = state.formats.map(([format, suffix], at) => {
    const input = h("input", { type: "radio", name: "format", value: format, checked: at === 0 });
    return h("label", input, h("strong", format), h("span.faint", FORMATS[format] ?? suffix));
  });
  const formats = h("div.formats", { role: "radiogroup", ariaLabel: "Format" }, options);
  const part = h("input", { type: "checkbox" });
  const submit = async () => {
    await saved();
    const format = formats.querySelector(":checked").value;
    const file = await (await request("export", part.checked ? { format, under: node.key } : { format })).blob();
    const name = state.tree + new Map(state.formats).get(format);
    const anchor = h("a", { href: URL.createObjectURL(file), download: name });
    anchor.click();
    setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
    notify(`Downloaded ${name}.`);
  };
  const waiting = state.counts.newcomers;
  const content = [
    formats,
    node?.children > 0 && h("p", h("label", part, ` Only ${quoted(node.name)} and what lies under it`)),
    waiting > 0 && h("p.faint", `${counted(waiting, "newcomer still waits, and is", "newcomers still wait, and are")} left out.`),
  ];
  return ask("Download the tree", content, { action: "Download", submit, busy: "Writing the file…" });
}
