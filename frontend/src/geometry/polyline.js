/** @import { Box, Pair } from "../types.js" */
// Long paths, cut down to what a screen can show.
import { range } from "d3-array";

/** `point` is its position in the path; `length` is the distance drawn so far, for dashes. */
/** @typedef {{ x: number, y: number, point: number, length: number, joined: boolean }} Vertex */

// A diverging run reaches 1e300, where a canvas draws nothing and differences overflow.
const FAR = 1e9;

/** @param {Box} box @param {Pair} point */
export const inside = (box, [x, y]) =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/** @param {Pair} point @returns {Pair} */
function nearer([x, y]) {
  const [u, v] = [x, y].map((value) => Math.max(-1e300, Math.min(1e300, value)));
  const excess = Math.max(Math.abs(u), Math.abs(v), FAR) / FAR;
  return [u / excess, v / excess];
}

/**
 * The part of a segment within a box (Liang and Barsky), or null.
 * @param {Box} box @param {Pair} from @param {Pair} to @returns {[Pair, Pair] | null}
 */
export function clipSegment(box, from, to) {
  if (inside(box, from) && inside(box, to)) return [from, to];
  const [[x, y], [x1, y1]] = [nearer(from), nearer(to)];
  const [dx, dy] = [x1 - x, y1 - y];
  if (Number.isNaN(dx + dy)) return null;
  let [enter, leave] = [0, 1];
  for (const [speed, room] of [
    [-dx, x - box.left],
    [dx, box.right - x],
    [-dy, y - box.top],
    [dy, box.bottom - y],
  ]) {
    if (speed < 0) enter = Math.max(enter, room / speed);
    else if (speed > 0) leave = Math.min(leave, room / speed);
    else if (room < 0) return null;
  }
  if (enter > leave) return null;
  return [
    enter ? [x + enter * dx, y + enter * dy] : from,
    leave < 1 ? [x + leave * dx, y + leave * dy] : to,
  ];
}

/**
 * Clips a path to a box and drops the points that move less than a pixel.
 * @param {Iterable<number>} points positions in the path, rising
 * @param {(point: number) => Pair} place @param {Box} box
 */
export function polyline(points, place, box) {
  /** @type {Vertex[]} */
  const vertices = [];
  /** @type {Pair | undefined} */
  let from;
  let length = 0;
  for (const point of points) {
    const to = place(point);
    if (from && Math.abs(to[0] - from[0]) + Math.abs(to[1] - from[1]) < 1) continue;
    const part = from && clipSegment(box, from, to);
    if (part) {
      const [[x0, y0], [x, y]] = part;
      if (!vertices.length || part[0] !== from) {
        vertices.push({ x: x0, y: y0, point, length, joined: false });
      }
      length += Math.hypot(x - x0, y - y0);
      vertices.push({ x, y, point, length, joined: true });
    }
    from = to;
  }
  return vertices;
}

/**
 * The positions of the lowest and highest value in each pixel column, and of both ends: thinning
 * that keeps every spike.
 * @param {number[]} values @param {(point: number) => number} column
 */
export function extremesPerColumn(values, column) {
  const kept = [0];
  for (let first = 1, next = 1; first < values.length; first = next) {
    const here = Math.floor(column(first));
    let [lowest, highest] = [first, first];
    for (next = first + 1; next < values.length && column(next) < here + 1; next++) {
      if (values[next] < values[lowest]) lowest = next;
      if (values[next] > values[highest]) highest = next;
    }
    kept.push(Math.min(lowest, highest), Math.max(lowest, highest));
  }
  return [...kept, values.length - 1];
}

/** At most `most` evenly spread positions below `count`, with both ends. */
/** @param {number} count @param {number} most */
export const evenlySpread = (count, most) =>
  count <= most ? range(count) : range(most).map((k) => Math.round((k * (count - 1)) / (most - 1)));

/** Pushes labels apart, in order, to at least `gap` and within two ends. */
/** @param {number[]} wanted rising @param {number} gap @param {number} low @param {number} high */
export function spread(wanted, gap, low, high) {
  const placed = [...wanted];
  for (let k = 0; k < placed.length; k++)
    placed[k] = Math.max(placed[k], k ? placed[k - 1] + gap : low);
  for (let k = placed.length - 1; k >= 0; k--) {
    placed[k] = Math.min(placed[k], k + 1 < placed.length ? placed[k + 1] - gap : high);
  }
  return placed;
}
