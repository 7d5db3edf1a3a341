/** @import { Pair, ProblemInfo } from "../types.js" */
// Final losses differ in their last digits, so they are compared by how far above the lowest they are.
import { extent, min } from "d3-array";
import { formatNumber } from "../format.js";

// Below this share of the losses themselves, a gap is rounding error.
const RESOLUTION = 1e-12;

/** @param {ProblemInfo} info */
export const lowestKnown = (info) => (info.optimum ?? info.minima[0])?.loss ?? undefined;

/**
 * A logarithmic range that holds every gap, and the gap of a loss within it.
 * @param {number[]} losses @param {ProblemInfo} info
 */
export function gapsOf(losses, info) {
  const lowest = min([...losses, lowestKnown(info) ?? Infinity].filter(Number.isFinite)) ?? 0;
  const gaps = losses.map((loss) => loss - lowest);
  const [least = 1, most = 1] = extent(gaps.filter((gap) => gap > 0 && gap < Infinity));
  const floor = Math.max(least, RESOLUTION * Math.max(Math.abs(lowest), Math.min(most, 1)));
  /** @type {Pair} */
  const ends = [floor, Math.max(most, 10 * floor)];
  return {
    ends,
    title: Math.abs(lowest) < floor ? "final loss" : `final loss above ${formatNumber(lowest)}`,
    of: (/** @type {number} */ loss) => Math.max(floor, loss - lowest),
  };
}
