/** @import { Dataset, ProblemInfo, ProblemSpec } from "../types.js" */
/** @import { Columns } from "./preview.js" */
// Bringing a table: a file, then a preview, then a problem.
import { signal } from "@preact/signals-core";
import { html, nothing } from "lit-html";
import { get, post } from "../api/client.js";
import { uploadTable } from "../api/upload.js";
import { chooseFile, dialog } from "../controls/dialog.js";
import { fault } from "../controls/fields.js";
import { icon } from "../controls/icons.js";
import { formatNumber } from "../format.js";
import { catalog } from "../state/catalog.js";
import { checking, chooseProblem } from "../state/experiment.js";
import { scene } from "../state/scene.js";
import { columnFields, preview, readingFields, suggestedColumns } from "./preview.js";

// Multiplications that a logistic run gets unasked: a fraction of a second.
const WORK_PER_RUN = 5e7;
const UNITS = {
  standardized:
    "The features will be standardized, so that descent converges whatever their units. Results are given in your units, and one switch shows the raw landscape.",
  kept: "The features keep their units. If your loop standardizes them, the check will notice.",
};

/**
 * The dialog's state; null while it is closed. `sent` is the share of the file on its way.
 * @typedef {{ file?: File, overrides?: Record<string, string>, sent?: number, error?: string,
 *   dataset?: Dataset, columns?: Columns }} Upload
 */
const upload = signal(/** @type {Upload | null} */ (null));
/** The last table put to use, whose file is still at hand to be read another way. @type {Upload} */
let used = {};
let sending = new AbortController();

/** @param {Upload} changes */
function update(changes) {
  if (upload.value) upload.value = { ...upload.value, ...changes };
}

export function openUpload() {
  upload.value = {};
}

function close() {
  sending.abort();
  upload.value = null;
}

/** @param {ProblemSpec} problem one whose data is an upload */
export async function reopenUpload(problem) {
  const { id } = /** @type {any} */ (problem).data;
  const { features = [], target } = scene.value?.info ?? {};
  const columns = { features, target: target ?? "", logistic: problem.type === "logistic" };
  const known = used.dataset?.id === id ? used : {};
  upload.value = { ...known, columns };
  if (known.dataset) return;
  update(
    await get(`/api/datasets/${id}`).then(
      (dataset) => ({ dataset }),
      (error) => ({ error: error.message }),
    ),
  );
}

/** @param {File} file @param {Record<string, string>} overrides */
export async function sendTable(file, overrides = {}) {
  sending.abort();
  sending = new AbortController();
  const { signal: abort } = sending;
  const limit = catalog.limits.max_upload_bytes ?? Infinity;
  if (file.size > limit) {
    upload.value = {
      error: `${file.name} is over the limit of ${formatNumber(limit / 2 ** 20)} MB.`,
    };
    return;
  }
  const earlier = upload.value?.file === file ? upload.value : {};
  upload.value = { ...earlier, file, overrides, sent: 0, error: undefined };
  try {
    const dataset = await uploadTable(file, overrides, (sent) => update({ sent }), abort);
    update({ dataset, columns: suggestedColumns(dataset), sent: undefined });
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (!abort.aborted) update({ error: message, dataset: undefined, sent: undefined });
  }
}

/**
 * Standardized features can still be correlated, and descent needs steps in proportion to the
 * condition number. A logistic loss also flattens on the way, and costs a pass over the rows a step.
 * @param {ProblemInfo} info
 */
function stepsToConverge({ curvature, classes, rows, parameters }) {
  const needed = (classes ? 500 : 10) * (curvature?.condition ?? 1);
  const affordable = classes ? WORK_PER_RUN / (rows * parameters.length) : Infinity;
  const steps = Math.min(needed, affordable, catalog.controls.optimizer.steps.slider.max);
  return steps > 200 ? Number(steps.toPrecision(1)) : undefined;
}

/** @param {Dataset} dataset @param {Columns} columns */
async function descend({ id }, { features, target, logistic }) {
  const data = /** @type {const} */ ({ source: "dataset", id, features, target });
  const problem = /** @type {ProblemSpec} */ ({
    type: logistic ? "logistic" : "linear",
    data,
    // A check must start from the user's own units, and tries standardizing by itself.
    standardize: !checking.value,
  });
  // A refusal belongs here, beside the columns, and not behind the closed dialog.
  const info = await post("/api/problem", { problem }).catch((error) =>
    update({ error: error.message }),
  );
  if (!info || !upload.value) return;
  used = { ...upload.value, error: undefined };
  close();
  chooseProblem(problem, stepsToConverge(info));
}

/** @param {Upload} state */
function content({ file, overrides = {}, sent, error, dataset, columns }) {
  const browse = () => chooseFile("", sendTable);
  if (!file && !dataset) {
    return html`<div class="drop">
        ${icon("upload")}
        <p><b>Drop a file here, or paste cells from a spreadsheet.</b></p>
        <p class="note">CSV, TSV, space-aligned text or Excel, with or without a header.</p>
        <button class="primary" @click=${browse}>Choose a file…</button>
      </div>${fault(error)}`;
  }
  /** @param {string} name @param {string} value */
  const override = (name, value) => file && sendTable(file, { ...overrides, [name]: value });
  const stage = sent === 1 ? "Reading the table" : "Uploading";
  return html`<div class="upload">
    <div class="row"><b>${file?.name ?? "Uploaded table"}</b>
      <button class="quiet small" @click=${browse}>Another file…</button></div>
    ${sent === undefined ? nothing : html`<label class="row">${stage}<progress .value=${sent}></progress></label>`}
    ${file ? readingFields(dataset?.reading, overrides, override) : nothing}
    ${
      dataset && columns
        ? html`${preview(dataset)}
            ${columnFields(dataset, columns, (chosen) => update({ columns: chosen, error: undefined }))}
            <div class="row">
              <p class="note">${checking.value ? UNITS.kept : UNITS.standardized}</p>
              <button class="primary" ?disabled=${!columns.features.length || sent !== undefined}
                @click=${() => descend(dataset, columns)}>Descend</button>
            </div>`
        : nothing
    }
    ${fault(error)}
  </div>`;
}

export const uploadDialog = () => dialog("Your data", upload.value && content(upload.value), close);
