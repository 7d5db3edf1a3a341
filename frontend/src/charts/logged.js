/** @import { ChartState, Context, Frame, Layer, LoggedPoint, LoggedRun, Pair, Theme } from "../types.js" */
// The path in a user's log, over the right run's. Any of its numbers may be missing.
import { bisectRight } from "d3-array";
import { formatCount } from "../format.js";
import { inside, polyline } from "../geometry/polyline.js";
import { label } from "./labels.js";
import { dot, inkOf, line } from "./pen.js";
import { markOutside, strokeRun } from "./trails.js";

const FEW_POINTS = 80;

/** @param {Pair} pixel */
const known = (pixel) => !pixel.some(Number.isNaN);

/** @param {LoggedRun["trajectory"]} trajectory @returns {LoggedPoint[]} */
const pointsOf = ({ step, params, loss }) =>
  step.map((_, k) => ({ step: step[k], params: params[k], loss: loss[k] }));

/** @param {Context} context @param {Theme} theme @param {Pair} at @param {number} radius @param {string} colour */
const ring = (context, { scale }, at, radius, colour) =>
  dot(context, at, radius * scale, "transparent", colour, 1.4 * scale);

/** One of two coordinates is a line, on which the point lies somewhere. */
/** @param {Frame} frame @param {Pair} pixel @returns {Pair[]} */
const lineThrough = ({ left, right, top, bottom }, [x, y]) =>
  Number.isNaN(x) ? [left, right].map((end) => [end, y]) : [top, bottom].map((end) => [x, end]);

/**
 * The log's path so far, which goes under other labels, and the marks and words that go over them.
 * @param {(frame: Frame, state: ChartState) => (point: LoggedPoint) => Pair} placer
 * @param {{ spatial: boolean }} options both axes are the log's numbers, and no key names the path
 */
export function loggedLayers(placer, { spatial }) {
  /** @param {Frame} frame @param {ChartState} state @param {LoggedPoint[]} points */
  function placed(frame, state, points) {
    const place = placer(frame, state);
    // A scale answers NaN with undefined.
    return points.map((point) => /** @type {Pair} */ (place(point).map(Number)));
  }

  /** @type {Layer} */
  function path(context, frame, theme, state) {
    const run = state.logged;
    if (!run) return;
    const pixels = placed(frame, state, pointsOf(run.trajectory));
    const reached = bisectRight(run.trajectory.step, state.time);
    const vertices = polyline(pixels.keys(), (k) => pixels[k], frame);
    strokeRun(context, theme, run, vertices, { to: reached - 1, strong: true });
    if (pixels.length > FEW_POINTS) return;
    // Rings leave the right run in sight where the two agree.
    for (const pixel of pixels.slice(0, reached).filter((at) => inside(frame, at))) {
      ring(context, theme, pixel, 4, inkOf(theme, run).colour);
    }
  }

  /** @type {Layer} */
  function marks(context, frame, theme, state) {
    const run = state.logged;
    if (!run) return;
    const { colour, dashes } = inkOf(theme, run);
    const { step } = run.trajectory;
    const paths = [run, state.focus].map((one) => placed(frame, state, pointsOf(one.trajectory)));
    const reached = paths[0].slice(0, bisectRight(step, state.time));
    /** @param {string} words @param {Pair} point */
    const write = (words, point) =>
      label(context, frame, theme, words, point, { paths, weight: 600 });

    if (run.firstWrong && run.firstWrong.step <= state.time) {
      const [at] = placed(frame, state, [run.firstWrong]);
      if (inside(frame, at)) {
        ring(context, theme, at, 8, theme.ink);
        write(`wrong at step ${formatCount(run.firstWrong.step)}`, at);
      }
    }

    const last = reached.findLastIndex(known);
    const half = spatial && last < 0 && reached.findLast((pixel) => !pixel.every(Number.isNaN));
    const ends = half && lineThrough(frame, half);
    const head = ends ? ends[0] : reached[last];
    if (!head) return;
    if (!inside(frame, head)) {
      markOutside(context, frame, theme, head, colour, spatial ? run.name : "");
    } else if (ends) {
      line(context, ends, colour, 2 * theme.scale, dashes);
      write(`${run.name} is on this line`, head);
    } else {
      dot(context, head, 4 * theme.scale, colour, theme.paper, 1);
      if (last < reached.length - 1)
        write(`not finite after step ${formatCount(step[last])}`, head);
      else if (spatial) write(run.name, head);
    }
  }

  return { path, marks };
}
