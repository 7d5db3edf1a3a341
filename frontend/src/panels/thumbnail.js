/** @import { Context, ProblemSpec, Theme, Window } from "../types.js" */
// A small picture of a problem: its data if it has any, else its landscape.
import { scaleLinear } from "d3-scale";
import { post } from "../api/client.js";
import { dataWindow, fitLayout, fitPoints, scatter } from "../charts/fit.js";
import { line } from "../charts/pen.js";
import { fillContours } from "../charts/terrain.js";
import { padded } from "../geometry/plane.js";
import { remembering } from "../geometry/remembering.js";
import { theme } from "../state/appearance.js";

const SIZE = { width: 120, height: 90 };
const DENSITY = 2;
const SAMPLES = 56;

/** @param {Window} window */
function fullFrame({ x, y }) {
  const { width, height } = SIZE;
  const scales = { x: scaleLinear(x, [0, width]), y: scaleLinear(y, [height, 0]) };
  return { ...SIZE, left: 0, top: 0, right: width, bottom: height, ...scales };
}

/** @param {Context} context @param {ProblemSpec} problem @param {Theme} colours */
async function paint(context, problem, colours) {
  const info = await post("/api/problem", { problem });
  if (info.points && fitLayout(info) !== "predicted") {
    const [frame, points] = [fullFrame(dataWindow(info)), fitPoints(info)];
    scatter(context, frame, colours, info, points, points.keys(), colours.runs[0], 0.6);
    return;
  }
  const axis = { count: SAMPLES };
  const grid = await post("/api/grid", { problem, x: axis, y: info.parameters[1] ? axis : null });
  const x = padded(grid.x, 1e-9);
  if (grid.y)
    return fillContours(context, fullFrame({ x, y: padded(grid.y, 1e-9) }), colours, grid);
  const losses = grid.loss[0].map((loss) => loss ?? NaN);
  const frame = fullFrame({ x, y: padded(losses, 0.15) });
  line(
    context,
    grid.x.map((at, i) => [frame.x(at), frame.y(losses[i])]),
    colours.runs[0],
    2,
  );
}

const canvasOf = remembering((/** @type {ProblemSpec} */ problem, /** @type {Theme} */ colours) => {
  const canvas = document.createElement("canvas");
  canvas.width = SIZE.width * DENSITY;
  canvas.height = SIZE.height * DENSITY;
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  context.scale(DENSITY, DENSITY);
  paint(context, problem, { ...colours, scale: 1 });
  return canvas;
});

/** @param {ProblemSpec} problem */
export const thumbnail = (problem) => canvasOf(problem, theme.value);
