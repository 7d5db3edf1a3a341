/** @import { Pair, ProblemInfo } from "../types.js" */
// Final losses differ in their last digits, so they are compared by how far above the lowest they are.
import { extent } from "d3-array";
import { formatNumber } from "../format.js";
import { bestKnown } from "../geometry/plane.js";

// Below this share of the losses themselves, a gap is rounding error.
const RESOLUTION = 1e-12;

/** @param {ProblemInfo} info */
export const lowestKnown = (info) => bestKnown(info)?.loss ?? undefined;

/**
 * A range for a log scale, and the place of a loss within it. Where the loss falls for ever, gaps
 * are `downward` from the highest instead, and the larger is the better.
 * @param {number[]} losses @param {ProblemInfo} info
 */
export function gapsOf(losses, info) {
  const known = lowestKnown(info);
  const [lowest = 0, highest = 0] = extent([...losses, known ?? NaN]);
  const downward = known === undefined && lowest < 0;
  const origin = downward ? highest : lowest;
  /** @param {number} loss */
  const gapOf = (loss) => Math.min(1e300, downward ? origin - loss : loss - origin);
  const [least = 1, most = 1] = extent(losses.map(gapOf).filter((gap) => gap > 0));
  const floor = Math.max(least, RESOLUTION * Math.max(Math.abs(origin), Math.min(most, 1)));
  const beyond = `final loss ${downward ? "below" : "above"} ${formatNumber(origin)}`;
  return {
    ends: /** @type {Pair} */ ([floor, Math.max(most, 10 * floor)]),
    title: !downward && Math.abs(origin) < floor ? "final loss" : beyond,
    of: (/** @type {number} */ loss) => Math.max(floor, gapOf(loss)),
    downward,
  };
}

/** A scale's range, given where the best and the worst go. */
/** @param {{ downward: boolean }} gaps @param {number} best @param {number} worst */
export const bestToWorst = ({ downward }, best, worst) =>
  downward ? [worst, best] : [best, worst];
