/** @import { Box, Pair, Size } from "../types.js" */
import { least, sum } from "d3-array";
import { clipSegment, inside } from "./polyline.js";

// Covering other words is worse than crossing a few lines, and leaving the frame is worse still.
const COST = { words: 1e4, outside: 1e6 };
// Below or above, then right, left or centred: in order of preference.
const SIDES = [0, -1, -0.5].flatMap((across) => [-1, 1].map((down) => [across, down]));

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * The place for a label, beside a point, that hides the least.
 * @param {Pair} point @param {Size} size @param {number} gap
 * @param {{ frame: Box, paths: Pair[][], taken: Box[] }} around
 */
export function clearestBox([x, y], { width, height }, gap, { frame, paths, taken }) {
  const boxes = SIDES.map(([across, down]) => {
    const left = x + across * width + (2 * across + 1) * gap;
    const top = down > 0 ? y + gap : y - gap - height;
    return { left, top, right: left + width, bottom: top + height };
  });
  /** @param {Box} box */
  function cost(box) {
    const fits = inside(frame, [box.left, box.top]) && inside(frame, [box.right, box.bottom]);
    const crossings = sum(paths, (path) =>
      sum(path, (to, k) => (k && clipSegment(box, path[k - 1], to) ? 1 : 0)),
    );
    const covered = taken.filter((other) => overlap(box, other)).length;
    return crossings + COST.words * covered + (fits ? 0 : COST.outside);
  }
  return /** @type {Box} */ (least(boxes, cost));
}
