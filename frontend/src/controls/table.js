/** @import { Table } from "../types.js" */
import { html } from "lit-html";
import { formatNumber } from "../format.js";

/** @param {string} label @param {Table} table @param {number} digits */
export const dataTable = (label, { columns, rows }, digits = 5) => html`
  <div class="table" role="group" aria-label=${label} tabindex="0">
    <table>
      <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>${row.map((cell) => html`<td>${typeof cell === "string" ? cell : formatNumber(cell, digits)}</td>`)}</tr>`,
        )}
      </tbody>
    </table>
  </div>`;
