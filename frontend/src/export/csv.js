/** @import { Table } from "../types.js" */

/** @param {string | number | null} cell */
function field(cell) {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet would run text that starts like a formula.
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** @param {Table} table */
export const asCsv = ({ columns, rows }) =>
  [columns, ...rows].map((row) => `${row.map(field).join(",")}\n`).join("");
