/** @import { Grid } from "../types.js" */
// From a grid of losses to heights and contours.
import { bisectRight, quantileSorted, range } from "d3-array";
import { contours } from "d3-contour";
import { remembering } from "./remembering.js";

export const BANDS = 14;

/**
 * Height, from 0 to 1, is the logarithm of the loss above the lowest sample, so that the valley
 * floor has detail. It turns linear among the lowest samples, which suits gentle and negative
 * surfaces too. Null where the loss is nowhere defined.
 */
export const reliefOf = remembering((/** @type {Grid} */ grid) => {
  const values = grid.loss.flat().map((loss) => loss ?? NaN);
  const sorted = /** @type {any} */ (Float64Array.from(values.filter(Number.isFinite)).sort());
  if (!sorted.length) return null;
  const low = /** @type {number} */ (sorted[0]);
  /** @param {number} share */
  const rise = (share) => (quantileSorted(sorted, share) ?? low) - low;
  const span = rise(0.999) || rise(1) || 1;
  const knee = Math.max(rise(0.03) || span / 100, span * 1e-12);
  const octaves = Math.log1p(span / knee);
  /** @param {number} loss */
  const height = (loss) => Math.log1p(Math.max(0, loss - low) / knee) / octaves;
  /** @param {number} level */
  const lossAt = (level) => low + knee * Math.expm1(level * octaves);
  return { values, height, lossAt, levels: range(BANDS).map((band) => lossAt(band / BANDS)) };
});

/** For each level, lowest first, the rings around all that lies above it, in data coordinates. */
export const contoursOf = remembering((/** @type {Grid} */ grid) => {
  const relief = reliefOf(grid);
  if (!relief || !grid.y) return [];
  /** d3 puts sample i at i + 0.5. @param {number[]} axis @param {number} cell */
  const place = (axis, cell) => axis[0] + (cell - 0.5) * (axis[1] - axis[0]);
  const { x, y } = grid;
  const tracer = contours().size([x.length, y.length]);
  return relief.levels.map((level) =>
    tracer
      .contour(relief.values, level)
      .coordinates.flat()
      .map((ring) => ring.map(([i, j]) => [place(x, i), place(y, j)])),
  );
});

/** The loss between samples; NaN outside the grid or the domain. */
/** @param {Grid} grid @param {number} x @param {number} y */
export function interpolate(grid, x, y = 0) {
  /** @param {number[]} axis @param {number} value */
  const locate = (axis, value) => {
    const cell = Math.min(bisectRight(axis, value), axis.length - 1) - 1;
    const share = (value - axis[cell]) / (axis[cell + 1] - axis[cell]);
    return [cell, share <= 1 ? share : NaN];
  };
  const [i, across] = locate(grid.x, x);
  /** @param {number} j */
  const inRow = (j) =>
    (grid.loss[j]?.[i] ?? NaN) * (1 - across) + (grid.loss[j]?.[i + 1] ?? NaN) * across;
  if (!grid.y) return inRow(0);
  const [j, up] = locate(grid.y, y);
  return inRow(j) * (1 - up) + inRow(j + 1) * up;
}
