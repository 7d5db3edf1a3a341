/** @import { Chart, ChartState, Context, Frame, Layer, Size, Theme } from "../types.js" */

export const SHEETS = /** @type {const} */ (["ground", "trails", "marks"]);

/**
 * @param {Layer[]} layers @param {Context} context @param {Frame} frame @param {Theme} theme
 * @param {ChartState} state @param {number} [since]
 */
export function drawLayers(layers, context, frame, theme, state, since) {
  for (const layer of layers) {
    context.save();
    context.lineJoin = "round";
    layer(context, frame, theme, state, since);
    context.restore();
  }
}

/**
 * Draws a whole chart on any 2D context, at any size, theme and moment.
 * @param {Chart} chart @param {Context} context @param {Size} size @param {Theme} theme
 * @param {ChartState} state
 */
export function drawChart(chart, context, size, theme, state) {
  context.fillStyle = theme.paper;
  context.fillRect(0, 0, size.width, size.height);
  const frame = chart.frame(size, theme, state);
  for (const sheet of SHEETS) drawLayers(chart[sheet], context, frame, theme, state);
}
