/** @import { Box, Context, Frame, Pair, Theme } from "../types.js" */
// Words beside points, kept clear of each other within one sheet of a chart.
import { clearestBox } from "../geometry/labels.js";
import { text, widthOf } from "./pen.js";

const HEIGHT = 14;

/** @type {WeakMap<Context, Box[]>} */
const written = new WeakMap();

/** @param {Context} context */
export const forgetLabels = (context) => written.set(context, []);

/** Keeps later labels off a mark. @param {Context} context @param {Pair} centre @param {number} radius */
export function keepClear(context, [x, y], radius) {
  written
    .get(context)
    ?.push({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius });
}

/**
 * @param {Context} context @param {Frame} frame @param {Theme} theme @param {string} words
 * @param {Pair} point @param {{ paths?: Pair[][], gap?: number, weight?: number }} options
 */
export function label(context, frame, theme, words, point, { paths = [], gap = 9, weight } = {}) {
  const taken = written.get(context) ?? [];
  const size = { width: widthOf(context, theme, words, { weight }), height: HEIGHT * theme.scale };
  const box = clearestBox(point, size, gap * theme.scale, { frame, paths, taken });
  taken.push(box);
  const style = { colour: theme.ink, weight, halo: true };
  text(context, theme, words, [box.left, (box.top + box.bottom) / 2], style);
}
