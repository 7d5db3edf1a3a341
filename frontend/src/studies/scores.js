/** @import { Scene, ShownRun } from "../types.js" */
// Results that come one to a run, and the table of them that goes under a chart.
import { html } from "lit-html";
import { swatch } from "../controls/swatch.js";
import { formatCount, formatNumber } from "../format.js";

/** @param {number | null | undefined} loss null where the runs overflowed */
export const writtenLoss = (loss, digits = 5) =>
  loss == null ? "overflow" : formatNumber(loss, digits);

/** @param {number | null | undefined} low @param {number | null | undefined} high */
export function writtenSpread(low, high) {
  if (low === high && low != null) return "no spread";
  return [low, high].map((loss) => writtenLoss(loss)).join(" to ");
}

/** @param {number} part @param {number} whole */
export const outOf = (part, whole) => `${formatCount(part)} of ${formatCount(whole)}`;

/**
 * @param {string} label @param {string[]} columns
 * @param {{ run: ShownRun, lead?: string, cells: unknown[] }[]} rows
 */
export const scoreTable = (label, columns, rows) => html`
  <div class="table scores" role="group" aria-label=${label} tabindex="0">
    <table>
      <thead><tr>${["run", ...columns].map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>
        ${rows.map(
          ({ run, lead, cells }) => html`<tr>
            <th scope="row">${lead} ${swatch(run)} ${run.name}</th>
            ${cells.map((cell) => html`<td>${cell}</td>`)}
          </tr>`,
        )}
      </tbody>
    </table>
  </div>`;

/** Old results may stand in for new ones while they are of the same runs and parameters. */
/** @param {Scene} scene @param {ShownRun[]} runs */
export const subjectOf = ({ info }, runs) => [
  info.parameters,
  runs.map(({ style, spec }) => [style, spec.type]),
];

/**
 * @template {object} T
 * @param {T[] | null} results @param {ShownRun[]} runs in the same order
 */
export const withRuns = (results, runs) =>
  (results ?? []).map((result, k) => ({ ...result, run: runs[k] }));
