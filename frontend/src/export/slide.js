/** @import { ChartState, Context, Theme, View } from "../types.js" */
// Charts laid out on a 16:9 slide, on any 2D context.
import { sum } from "d3-array";
import { drawLayers, SHEETS } from "../charts/chart.js";
import { clipTo, inkOf, line, text, widthOf } from "../charts/pen.js";

/** In CSS pixels: small, so that text is large once the slide fills a screen. */
export const SLIDE = { width: 960, height: 540 };
const MARGIN = 12;
const MAIN_SHARE = 0.55;
const KEY = { row: 20, perRow: 6, sample: 30, gap: 18 };

/** @typedef {{ views: View[], theme: Theme, state: ChartState }} Subject */

/** The first chart is large, and any others are stacked beside it, as on the stage. */
/** @param {number} count @param {number} height */
function places(count, height) {
  const width = SLIDE.width - 2 * MARGIN;
  const main = count > 1 ? Math.round(MAIN_SHARE * width) : width;
  const each = Math.floor((height + MARGIN) / Math.max(1, count - 1));
  return Array.from({ length: count }, (_, k) =>
    k
      ? {
          x: 2 * MARGIN + main,
          y: MARGIN + (k - 1) * each,
          width: width - main - MARGIN,
          height: each - MARGIN,
        }
      : { x: MARGIN, y: MARGIN, width: main, height },
  );
}

/** Away from the page, only the loss chart names the runs. @param {Subject} subject */
function keyRows({ views, state: { runs } }) {
  if (runs.length < 2 || views.some(({ id }) => id === "loss")) return [];
  const count = Math.ceil(runs.length / KEY.perRow);
  return Array.from({ length: count }, (_, k) => runs.slice(k * KEY.perRow, (k + 1) * KEY.perRow));
}

/** @param {Context} context @param {Theme} theme @param {ChartState["runs"]} runs @param {number} y */
function drawKeyRow(context, theme, runs, y) {
  const around = KEY.sample + KEY.gap;
  const style = { colour: theme.ink, size: 12, room: SLIDE.width / runs.length - around };
  const widths = runs.map(({ name }) => Math.min(style.room, widthOf(context, theme, name, style)));
  let x = (SLIDE.width + KEY.gap - sum(widths) - around * runs.length) / 2;
  for (const [k, run] of runs.entries()) {
    const { colour, dashes } = inkOf(theme, run);
    const ends = [x, x + KEY.sample - 6].map((across) => [across, y]);
    line(context, ends, colour, 2, dashes);
    text(context, theme, run.name, [x + KEY.sample, y], style);
    x += around + widths[k];
  }
}

/** Lays the slide out once, and returns its two parts. @param {Subject} subject */
export function composeSlide(subject) {
  const { views, theme, state } = subject;
  const key = keyRows(subject);
  const height = SLIDE.height - 2 * MARGIN - key.length * KEY.row;
  const panels = places(views.length, height).map(({ x, y, ...size }, k) => {
    const { chart } = views[k];
    return { x, y, size, chart, frame: chart.frame(size, theme, state) };
  });

  /** @param {Context} context @param {readonly (typeof SHEETS)[number][]} sheets @param {ChartState} moment */
  function draw(context, sheets, moment) {
    for (const { x, y, size, chart, frame } of panels) {
      context.save();
      context.translate(x, y);
      clipTo(context, { left: 0, top: 0, right: size.width, bottom: size.height });
      for (const sheet of sheets) drawLayers(chart[sheet], context, frame, theme, moment);
      context.restore();
    }
  }

  return {
    /** What stands still. @param {Context} context */
    ground(context) {
      context.fillStyle = theme.paper;
      context.fillRect(0, 0, SLIDE.width, SLIDE.height);
      draw(context, SHEETS.slice(0, 1), state);
      for (const [k, runs] of key.entries()) {
        drawKeyRow(context, theme, runs, MARGIN + height + (k + 0.7) * KEY.row);
      }
    },
    /** What moves. @param {Context} context */
    runs: (context, time = state.time) => draw(context, SHEETS.slice(1), { ...state, time }),
  };
}

/** @param {Context} context @param {Subject} subject */
export function drawSlide(context, subject) {
  const slide = composeSlide(subject);
  slide.ground(context);
  slide.runs(context);
}

/** Sizes a canvas for a slide. @param {HTMLCanvasElement} canvas @param {number} density */
export function slideContext(canvas, density) {
  Object.assign(canvas, { width: SLIDE.width * density, height: SLIDE.height * density });
  const context = /** @type {Context} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.scale(density, density);
  return context;
}
