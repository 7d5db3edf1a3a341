/** @import { Chart, Layer, Pair, ProblemInfo } from "../../types.js" */
/** @import { Entrant } from "../types.js" */
// The search behind a race: each optimizer's final loss at every rate tried, and its winner.
import { extent, max } from "d3-array";
import { drawAxes, frameOf } from "../../charts/axes.js";
import { clipTo, dot, inkOf, line, text } from "../../charts/pen.js";
import { remembering } from "../../geometry/remembering.js";
import { gapsOf } from "../gaps.js";
import { drawLegend, lineKey, withLegendRoom } from "../layers.js";

const MARGIN = 0.06;

/** @param {number[]} ends @returns {Pair} */
function widened([low, high]) {
  const room = (high / low) ** MARGIN;
  return [low / room, high * room];
}

/** Trials that end above the start have diverged, and leave by the top of the chart. */
const scaleOf = remembering(
  (/** @type {Entrant[]} */ entrants, /** @type {ProblemInfo} */ info) => {
    const start = max(entrants, ({ run }) => run.trajectory.loss[0]) ?? 1;
    const losses = entrants.flatMap(({ trials, score }) => [...trials.loss, score.low, score.high]);
    const kept = losses.flatMap((loss) => (loss !== null && loss <= start ? [loss] : []));
    return gapsOf([...kept, start], info);
  },
);

/** @type {Layer} */
function trials(context, frame, theme, { entrants = [], info }) {
  if (!entrants.length) return;
  const { scale } = theme;
  const gaps = scaleOf(entrants, info);
  drawAxes(context, frame, theme, { x: "Learning rate", y: gaps.title });
  drawLegend(context, frame, theme, [
    lineKey(context, "rates tried", theme.muted, 1.7 * scale),
    {
      label: "best rate, scored on other seeds",
      sample: ([x, y], width) => dot(context, [x + width / 2, y], 5 * scale, theme.muted),
    },
  ]);
  /** @param {number} rate @param {number | null} loss @returns {Pair} */
  const place = (rate, loss) => [
    frame.x(rate),
    loss === null ? -frame.height : Math.max(-frame.height, frame.y(gaps.of(loss))),
  ];
  clipTo(context, frame);
  for (const { run, trials } of entrants) {
    const { colour, dashes } = inkOf(theme, run);
    const points = trials.lr.map((rate, k) => place(rate, trials.loss[k]));
    line(context, points, colour, 1.7 * scale, dashes);
  }
  for (const { run, spec, score, rank } of entrants.toSorted((a, b) => b.rank - a.rank)) {
    const { colour } = inkOf(theme, run);
    const [low, median, high] = [score.low, score.median, score.high].map((loss) =>
      place(spec.lr ?? NaN, loss),
    );
    context.globalAlpha = 0.35;
    line(context, [low, high], colour, 6 * scale);
    context.globalAlpha = 1;
    dot(context, median, 8 * scale, theme.paper, colour, 2.5 * scale);
    const style = /** @type {const} */ ({ align: "center", colour: theme.ink, weight: 600 });
    text(context, theme, String(rank), [median[0], median[1] + 0.5], { ...style, size: 10 });
  }
}

/** @type {Chart} */
export const raceChart = {
  frame: withLegendRoom((size, theme, { entrants = [], info }) => {
    const [slowest = 1, fastest = 10] = extent(entrants.flatMap(({ trials }) => trials.lr));
    /** @type {Pair} */
    const x = [slowest, fastest];
    const y = widened(scaleOf(entrants, info).ends);
    return frameOf(size, theme, { x, y }, { right: 20, logX: true, logY: true });
  }),
  ground: [trials],
  trails: [],
  marks: [],
};
