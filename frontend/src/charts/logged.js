/** @import { Box, ChartState, Context, Frame, Layer, LoggedPoint, LoggedRun, Pair, Theme } from "../types.js" */
// The path in a user's log, over the right run's. Any of its numbers may be missing.
import { bisectRight } from "d3-array";
import { formatCount } from "../format.js";
import { clearestBox } from "../geometry/labels.js";
import { inside, polyline } from "../geometry/polyline.js";
import { clipTo, dot, inkOf, line, text } from "./pen.js";
import { markOutside, strokeRun } from "./trails.js";

const FEW_POINTS = 80;
const LABEL = { character: 7, height: 14, gap: 8 };

/** @param {Pair} pixel */
const known = (pixel) => !pixel.some(Number.isNaN);

/**
 * Writes beside points, clear of some paths and of what it wrote before.
 * @param {Context} context @param {Frame} frame @param {Theme} theme @param {Pair[][]} paths
 */
function labeller(context, frame, theme, paths) {
  /** @type {Box[]} */
  const taken = [];
  /** @param {string} words @param {Pair} point */
  return (words, point) => {
    const { scale } = theme;
    const size = { width: words.length * LABEL.character * scale, height: LABEL.height * scale };
    const box = clearestBox(point, size, LABEL.gap * scale, { frame, paths, taken });
    taken.push(box);
    /** @type {Pair} */
    const at = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    text(context, theme, words, at, {
      align: "center",
      colour: theme.ink,
      weight: 600,
      halo: true,
    });
  };
}

/** One of two coordinates is a line, on which the point lies somewhere. */
/** @param {Frame} frame @param {Pair} pixel @returns {Pair[]} */
const lineThrough = ({ left, right, top, bottom }, [x, y]) =>
  Number.isNaN(x) ? [left, right].map((end) => [end, y]) : [top, bottom].map((end) => [x, end]);

/**
 * @param {(frame: Frame, state: ChartState) => (point: LoggedPoint) => Pair} placer
 * @param {{ spatial: boolean }} options both axes are the log's numbers, and no key names the path
 * @returns {Layer}
 */
export const loggedLayer = (placer, { spatial }) =>
  function logged(context, frame, theme, state) {
    const run = state.logged;
    if (!run) return;
    const { scale } = theme;
    const { colour, dashes } = inkOf(theme, run);
    const toPixel = placer(frame, state);
    // A scale answers NaN with undefined.
    const place = (/** @type {LoggedPoint} */ point) =>
      /** @type {Pair} */ (toPixel(point).map(Number));
    /** @param {LoggedRun["trajectory"]} trajectory */
    const pixelsOf = ({ step, params, loss }) =>
      step.map((_, k) => place({ step: step[k], params: params[k], loss: loss[k] }));
    const { step } = run.trajectory;
    const pixels = pixelsOf(run.trajectory);
    const reached = pixels.slice(0, bisectRight(step, state.time));
    const label = labeller(context, frame, theme, [pixels, pixelsOf(state.focus.trajectory)]);

    context.save();
    clipTo(context, frame);
    const vertices = polyline(pixels.keys(), (k) => pixels[k], frame);
    strokeRun(context, theme, run, vertices, { to: reached.length - 1, strong: true });
    context.restore();
    // Rings leave the right run in sight where the two agree.
    for (const pixel of step.length > FEW_POINTS ? [] : reached) {
      if (inside(frame, pixel)) dot(context, pixel, 4 * scale, "transparent", colour, 1.4 * scale);
    }

    const wrong = run.firstWrong;
    if (wrong && wrong.step <= state.time && inside(frame, place(wrong))) {
      dot(context, place(wrong), 8 * scale, "transparent", theme.ink, 1.4 * scale);
      label(`wrong at step ${formatCount(wrong.step)}`, place(wrong));
    }

    const last = reached.findLastIndex(known);
    const half = spatial && last < 0 && reached.findLast((pixel) => !pixel.every(Number.isNaN));
    if (half && inside(frame, lineThrough(frame, half)[0])) {
      line(context, lineThrough(frame, half), colour, 2 * scale, dashes);
      label(`${run.name} is on this line`, lineThrough(frame, half)[0]);
    }
    if (last < 0) return;
    const head = reached[last];
    if (!inside(frame, head)) {
      markOutside(context, frame, theme, head, colour, spatial ? run.name : "", 2);
      return;
    }
    dot(context, head, 4 * scale, colour, theme.paper, 1);
    if (last < reached.length - 1) label(`not finite after step ${formatCount(step[last])}`, head);
    else if (spatial) label(run.name, head);
  };
