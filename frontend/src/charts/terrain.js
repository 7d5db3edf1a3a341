/** @import { Context, Frame, Grid, Layer, Theme } from "../types.js" */
// A grid of losses as filled contours, with their colour bar and sample points.
import { interpolateRgb, piecewise } from "d3-interpolate";
import { formatNumber } from "../format.js";
import { BANDS, contoursOf, reliefOf } from "../geometry/relief.js";
import { clipTo, dot, text, trace } from "./pen.js";

export const COLOUR_BAR_ROOM = 74;

/** @param {Theme} theme @param {number} band */
const bandColour = (theme, band) =>
  piecewise(interpolateRgb, [theme.valley, theme.slope, theme.peak])(band / (BANDS - 1));

/** @param {Context} context @param {Frame} frame @param {Theme} theme @param {Grid} grid */
export function fillContours(context, frame, theme, grid) {
  clipTo(context, frame);
  context.strokeStyle = theme.contour;
  context.lineWidth = 0.75 * theme.scale;
  for (const [band, rings] of contoursOf(grid).entries()) {
    context.beginPath();
    for (const ring of rings) {
      trace(
        context,
        ring.map(([x, y]) => [frame.x(x), frame.y(y)]),
      );
    }
    context.fillStyle = bandColour(theme, band);
    context.fill("evenodd");
    if (band) context.stroke();
  }
}

/** @type {Layer} */
export function terrain(context, frame, theme, { grid }) {
  if (grid) fillContours(context, frame, theme, grid);
}

/** @type {Layer} */
export function samplePoints(context, frame, theme, { grid, mesh }) {
  if (!grid || grid.x.length !== mesh) return;
  context.globalAlpha = 0.55;
  const radius = Math.max(grid.y ? 1.3 : 2.5, Math.min(4, 30 / mesh)) * theme.scale;
  for (const [j, row] of grid.loss.entries()) {
    for (const [i, x] of grid.x.entries()) {
      const [across, up] = [frame.x(x), frame.y(grid.y ? grid.y[j] : (row[i] ?? NaN))];
      const within = across >= frame.left - 1 && across <= frame.right + 1;
      if (within && up >= frame.top - 1 && up <= frame.bottom + 1) {
        dot(context, [across, up], radius, theme.ink);
      }
    }
  }
}

/** Labels with just enough digits to differ. @param {number[]} levels */
export function levelLabels(levels) {
  for (let digits = 2; ; digits++) {
    const labels = levels.map((level) => formatNumber(level, digits));
    if (new Set(labels).size === labels.length || digits === 6) return labels;
  }
}

/** @type {Layer} */
export function colourBar(context, frame, theme, { grid }) {
  const relief = grid?.y && reliefOf(grid);
  if (!relief) return;
  const { scale } = theme;
  const [left, width] = [frame.right + 10 * scale, 9 * scale];
  const band = (frame.bottom - frame.top) / BANDS;
  for (let k = 0; k < BANDS; k++) {
    context.fillStyle = bandColour(theme, k);
    context.fillRect(left, frame.bottom - (k + 1) * band, width, band);
  }
  context.strokeStyle = theme.rule;
  context.strokeRect(left, frame.top, width, frame.bottom - frame.top);
  const labels = levelLabels(relief.levels.filter((_, k) => k % 2));
  for (const [k, label] of labels.entries()) {
    const at = /** @type {[number, number]} */ ([
      left + width + 5 * scale,
      frame.bottom - (2 * k + 1) * band,
    ]);
    text(context, theme, label, at, { size: label.length > 7 ? 9.5 : 11 });
  }
  text(context, theme, "loss", [left, 11 * scale], { colour: theme.ink, size: 12 });
}
