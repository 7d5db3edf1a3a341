import { download } from "../download.js";
import { runs, scene } from "../state/scene.js";

/** @param {string | number} cell */
function field(cell) {
  if (typeof cell === "number") return String(cell);
  // A spreadsheet would run text that starts like a formula.
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** The columns of `steepest run --format csv`. */
export function saveCsv() {
  const header = [
    "run",
    "optimizer",
    "step",
    "epoch",
    "loss",
    ...(scene.value?.info.parameters ?? []),
  ];
  const rows = runs.value.flatMap(({ position, name, trajectory: { step, epoch, loss, params } }) =>
    step.map((_, k) => [position, name, step[k], epoch[k], loss[k], ...params[k]]),
  );
  const text = [header, ...rows].map((row) => `${row.map(field).join(",")}\n`).join("");
  // Excel reads UTF-8 only after this mark, and some other readers trip on it.
  const mark = /\P{ASCII}/u.test(text) ? "\ufeff" : "";
  download("trajectories.csv", new Blob([mark, text], { type: "text/csv" }));
}

export function saveJson() {
  const text = `${JSON.stringify(scene.value?.reply)}\n`;
  download("trajectories.json", new Blob([text], { type: "application/json" }));
}
