/** @import { Dataset } from "../types.js" */
// An uploaded table: how it was read, its first rows, and the columns to fit.
import { html, nothing } from "lit-html";
import { checkbox, choice, inputOf, segments } from "../controls/fields.js";
import { dataTable } from "../controls/table.js";
import { counted } from "../format.js";

/** @typedef {{ features: string[], target: string, logistic: boolean }} Columns */

const PREVIEW_ROWS = 6;
/** @type {Record<string, Record<string, string>>} */
const OPTIONS = {
  header: { true: "First row", false: "None" },
  separator: { ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar" },
  decimal: { ".": "Point", ",": "Comma" },
};
const TITLES = {
  header: "Header",
  separator: "Separator",
  decimal: "Decimal mark",
  sheet: "Sheet",
};

/**
 * Each setting shows what was found, until it is overridden. `reading` is missing after a refusal.
 * @param {Dataset["reading"] | undefined} reading @param {Record<string, string>} overrides
 * @param {(name: string, value: string) => void} override
 */
export function readingFields(reading, overrides, override) {
  /** @param {keyof typeof TITLES} name */
  function field(name) {
    const found = reading?.[name];
    if (found === null || (name === "sheet" && !reading)) return nothing;
    const value = overrides[name] ?? String(found ?? "");
    /** @type {[string, string][]} */
    const options =
      name in OPTIONS
        ? Object.entries(OPTIONS[name])
        : (reading?.sheets ?? []).map((sheet) => [sheet, sheet]);
    if (!options.some(([option]) => option === value)) options.unshift([value, value || "Detect"]);
    return choice(TITLES[name], options, value, (chosen) => override(name, chosen));
  }
  const encoding = html`<label class="row"><span>Encoding</span>
    <input type="text" placeholder="Detect" .value=${overrides.encoding || (reading?.encoding ?? "")}
      @change=${(/** @type {Event} */ event) => override("encoding", inputOf(event).value.trim())}>
  </label>`;
  return html`<div class="reading">
    ${field("sheet")}${field("header")}${field("separator")}${field("decimal")}
    ${reading?.encoding === null ? nothing : encoding}
  </div>`;
}

/** @param {Dataset} dataset */
export function preview({ columns, preview: rows, notes, rows: count }) {
  const names = columns.map(({ name }) => name);
  const gaps = columns
    .filter(({ missing }) => missing)
    .map(({ name, missing }) => `${name} (${missing})`);
  return html`${dataTable("First rows", { columns: names, rows: rows.slice(0, PREVIEW_ROWS) }, 10)}
    <p class="note">${counted(count, "row")}, ${counted(columns.length, "column")}. ${notes.join(" ")}
      ${gaps.length ? `Rows are left out only for gaps in the columns you choose: ${gaps.join(", ")}.` : ""}</p>`;
}

/** @param {Dataset} dataset @param {string} target */
const twoValued = ({ columns }, target) => columns.some((c) => c.name === target && c.two_valued);

/** @param {Dataset} dataset @returns {Columns} */
export const suggestedColumns = (dataset) => ({
  ...dataset.suggested,
  logistic: twoValued(dataset, dataset.suggested.target),
});

/** @param {Dataset} dataset @param {Columns} chosen @param {(chosen: Columns) => void} set */
export function columnFields(dataset, chosen, set) {
  const { features, target, logistic } = chosen;
  const numeric = dataset.columns.filter(({ type }) => type === "number").map(({ name }) => name);
  /** @type {[string, string][]} */
  const targets = dataset.columns
    .filter(({ name, two_valued }) => two_valued || numeric.includes(name))
    .map(({ name }) => [name, name]);
  /** @param {string} name */
  const setTarget = (name) =>
    set({
      features: features.filter((other) => other !== name),
      target: name,
      logistic: twoValued(dataset, name),
    });
  /** @param {string} name @param {boolean} on */
  const setFeature = (name, on) =>
    set({
      ...chosen,
      features: numeric.filter((other) => (other === name ? on : features.includes(other))),
    });
  /** @type {[boolean, string][]} */
  const models = [
    [false, "Linear"],
    [true, "Logistic"],
  ];
  const either = twoValued(dataset, target) && numeric.includes(target);
  return html`<div class="reading">
      ${choice("Target", targets, target, setTarget)}
      ${either ? segments("Model", models, logistic, (on) => set({ ...chosen, logistic: on })) : nothing}
    </div>
    <div class="reading" role="group" aria-label="Features"><span>Features</span>
      ${numeric.filter((name) => name !== target).map((name) => checkbox(name, features.includes(name), (on) => setFeature(name, on)))}
    </div>`;
}
