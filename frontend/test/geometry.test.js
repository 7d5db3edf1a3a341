import assert from "node:assert/strict";
import { test } from "node:test";
import { formatNumber } from "../src/format.js";
import { clearestBox } from "../src/geometry/labels.js";
import { boundsHolding, busiestPair, padded } from "../src/geometry/plane.js";
import { clipSegment, extremesPerColumn, polyline, spread } from "../src/geometry/polyline.js";
import { contoursOf, interpolate, reliefOf } from "../src/geometry/relief.js";

const BOX = { left: 0, top: 0, right: 10, bottom: 10 };

function sampled(loss) {
  const axis = Array.from({ length: 41 }, (_, k) => (k - 20) / 10);
  return { x: axis, y: axis, loss: axis.map((y) => axis.map((x) => loss(x, y))) };
}

test("a bowl's contour is a circle of the right radius", () => {
  const grid = sampled((x, y) => x * x + y * y);
  const radius = Math.sqrt(reliefOf(grid).levels[5]);
  const inner = contoursOf(grid)[5]
    .flat()
    .filter(([x, y]) => Math.max(Math.abs(x), Math.abs(y)) < 2);
  assert.ok(inner.length > 20);
  for (const [x, y] of inner) assert.ok(Math.abs(Math.hypot(x, y) - radius) < 0.01);
});

test("null is a gap and never a minimum", () => {
  const grid = sampled((x) => (x < 0 ? null : 5 + x));
  assert.equal(reliefOf(grid).levels[0], 5);
  assert.ok(
    contoursOf(grid)
      .flat(2)
      .every(([x, y]) => x > -0.1 && Number.isFinite(y)),
  );
  assert.ok(Number.isNaN(interpolate(grid, -1, 0)));
  assert.equal(reliefOf(sampled(() => null)), null);
  assert.ok(reliefOf(sampled(() => 3)).levels.every(Number.isFinite));
});

test("a segment from afar is clipped, and one through NaN dropped", () => {
  const [[left], [right]] = clipSegment(BOX, [-1e308, 5], [Infinity, 5]) ?? [[], []];
  assert.ok(Math.abs(left) < 1e-3 && Math.abs(right - 10) < 1e-3);
  assert.equal(clipSegment(BOX, [5, 5], [NaN, 5]), null);
  assert.equal(clipSegment(BOX, [-5, -1], [15, -1]), null);
});

test("thinning keeps a spike and drops what moves less than a pixel", () => {
  const values = Array.from({ length: 10_000 }, (_, k) => (k === 4321 ? 9 : 1));
  const kept = extremesPerColumn(values, (k) => k / 1000);
  assert.ok(kept.includes(4321) && kept.length < 30);
  assert.ok(polyline(values.keys(), (k) => [k / 1000, 5], BOX).length <= 11);
});

test("labels are pushed apart within their room", () => {
  assert.deepEqual(spread([98, 99, 100], 10, 0, 100), [80, 90, 100]);
});

test("a label keeps within the frame, off paths and off other labels", () => {
  const place = (point, paths, taken = []) =>
    clearestBox(point, { width: 2, height: 1 }, 1, { frame: BOX, paths, taken });
  assert.deepEqual(place([9, 1], []), { left: 6, top: 2, right: 8, bottom: 3 });
  const rightSide = [0, 10].map((y) => [7, y]);
  const first = place([5, 5], [rightSide]);
  assert.ok(first.right < 5);
  assert.ok(place([5, 5], [rightSide], [first]).top > first.bottom);
});

test("bounds take in a start and a nearby path, but not one that runs away", () => {
  const [[low, high]] = boundsHolding([[0, 10]], [-20], [[12], [NaN], [1e9]]);
  assert.ok(low < -20 && high > 12 && high < 20);
});

test("windows have width and planes follow the parameters that move", () => {
  assert.deepEqual(padded([0, NaN], 0.1), [-1, 1]);
  assert.deepEqual(busiestPair({ start: [0, 0, 0], optimum: { params: [2, 1, -9] } }), [0, 2]);
});

test("numbers read well at any size", () => {
  const written = [NaN, null, -0, -2.5, 12345.6, 1e-7, -3.21e200].map((value) =>
    formatNumber(value),
  );
  assert.deepEqual(written, ["—", "—", "0", "−2.5", "12346", "10⁻⁷", "−3.21×10²⁰⁰"]);
});
