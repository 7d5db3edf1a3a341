/** @import { Box, Pair, Size } from "../types.js" */
import { cross, least, sum } from "d3-array";
import { clipSegment, inside } from "./polyline.js";

// Covering other words is worse than crossing a few lines, and leaving the frame is worse still.
const COST = { far: 2.5, words: 1e4, outside: 1e6 };
// To the right, to the left or centred; above or below; next to the point or a line further off.
const PLACES = cross([false, true], cross([0, -1, -0.5], [-1, 1]));

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Runs at every frame, so the many segments that lie to one side are dismissed first. */
/** @param {Box} box @param {Pair} a @param {Pair} b */
const crosses = (box, a, b) =>
  Math.max(a[0], b[0]) >= box.left &&
  Math.min(a[0], b[0]) <= box.right &&
  Math.max(a[1], b[1]) >= box.top &&
  Math.min(a[1], b[1]) <= box.bottom &&
  clipSegment(box, a, b);

/**
 * The place for a label, beside a point, that hides the least.
 * @param {Pair} point @param {Size} size @param {number} gap
 * @param {{ frame: Box, paths: Pair[][], taken: Box[] }} around
 */
export function clearestBox([x, y], { width, height }, gap, { frame, paths, taken }) {
  const options = PLACES.map(([far, [across, down]]) => {
    const left = x + across * width + (2 * across + 1) * gap;
    const off = gap + (far ? 1.3 * height : 0);
    const top = down > 0 ? y + off : y - off - height;
    return { far, box: { left, top, right: left + width, bottom: top + height } };
  });
  /** @param {(typeof options)[number]} option */
  function cost({ far, box }) {
    const fits = inside(frame, [box.left, box.top]) && inside(frame, [box.right, box.bottom]);
    const crossings = sum(paths, (path) =>
      sum(path, (to, k) => (k && crosses(box, path[k - 1], to) ? 1 : 0)),
    );
    const covered = taken.filter((other) => overlap(box, other)).length;
    return crossings + (far ? COST.far : 0) + COST.words * covered + (fits ? 0 : COST.outside);
  }
  return /** @type {Box} */ (least(options, cost)?.box);
}
