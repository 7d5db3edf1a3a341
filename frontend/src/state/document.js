/** @import { Experiment, RunsRequest } from "../types.js" */
// The saved form of the page: a request for /api/runs that also says what was on show.
import { batch } from "@preact/signals-core";
import { cursor, playing } from "./cursor.js";
import { checking, edits, experiment } from "./experiment.js";
import { warn } from "./notice.js";
import { computeScene, scene } from "./scene.js";
import { readView, view } from "./view.js";

export const VERSION = 1;
export const TOO_NEW = "It was made by a newer version of Steepest.";

/** @returns {RunsRequest} */
export function currentDocument() {
  const { looks, ...request } = /** @type {Experiment} */ (experiment.value);
  const time = cursor.value === Infinity ? null : cursor.value;
  return { version: VERSION, ...request, view: { ...view.value, looks, time } };
}

let openings = 0;

/**
 * Shows a preset, link or file. The server checks it first, so a bad one throws and changes nothing.
 * @param {RunsRequest} saved
 * @param {{ undoable?: boolean }} options
 */
export async function openDocument(saved, { undoable = true } = {}) {
  if ((saved?.version ?? VERSION) !== VERSION) throw new Error(TOO_NEW);
  const optimizers = saved?.optimizer ? [saved.optimizer] : saved?.optimizers;
  if (!Array.isArray(optimizers)) throw new Error("It lists no optimizers.");
  /** @type {Record<string, any>} */
  const savedView = saved.view ?? {};
  const settings = readView(savedView);
  const looks = optimizers.map((_, position) => {
    const { style, hidden } = savedView.looks?.[position] ?? {};
    return { style: Number.isInteger(style) && style >= 0 ? style : position, hidden: !!hidden };
  });
  const problem = saved.problem ?? { type: "linear" };
  const wanted = { problem, start: saved.start ?? undefined, optimizers, looks };
  const turn = ++openings;
  const ready = await computeScene(wanted, settings.axes);
  if (turn !== openings) return;
  batch(() => {
    // With the view, so that nothing asks about the new log or study on the old problem.
    scene.value = ready;
    experiment.value = wanted;
    view.value = { ...settings, selected: Math.min(settings.selected, optimizers.length - 1) };
    playing.value = false;
    cursor.value = Number.isFinite(savedView.time) ? Math.max(0, savedView.time) : Infinity;
    if (undoable) edits.value++;
  });
}

/** A ready experiment. During a check it is what was meant, so the log stays. @param {RunsRequest} ready */
export function openPreset(ready) {
  const { main, log } = view.peek();
  const settings = { log, ...ready.view, ...(checking.peek() && { main }) };
  return openDocument({ ...ready, view: settings }).catch((error) => warn(error.message));
}
