import { download } from "../download.js";
import { runs, scene } from "../state/scene.js";
import { asCsv } from "./csv.js";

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
  const text = asCsv({ columns: header, rows });
  // Excel reads UTF-8 only after this mark, and some other readers trip on it.
  const mark = /\P{ASCII}/u.test(text) ? "\ufeff" : "";
  download("trajectories.csv", new Blob([mark, text], { type: "text/csv" }));
}

export function saveJson() {
  const text = `${JSON.stringify(scene.value?.reply)}\n`;
  download("trajectories.json", new Blob([text], { type: "application/json" }));
}
