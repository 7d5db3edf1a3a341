/** @import { ShownRun, ViewSettings } from "../types.js" */
import { bisectRight } from "d3-array";

/**
 * The position of the last point that a run has reached by a time.
 * @param {ShownRun} run @param {ViewSettings["clock"]} clock @param {number} time
 */
export const pointAt = (run, clock, time) =>
  Math.max(0, bisectRight(run.trajectory[clock], time) - 1);
