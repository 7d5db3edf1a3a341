/** @import { Box, Camera, Pair } from "../types.js" */
// The 3D view's camera. Space is a box: x and y from -1 to 1, and z from 0 to 1.

/** The box's height, where its half-width is 1. */
const RISE = 1;
/** The room kept for its floor, whatever the turn, so that the picture does not pulse. */
const WIDTH = 2.6;

/**
 * The rows of the map from (x, y, z, 1) to pixels across, pixels down, and nearness to the eye.
 * @param {Camera} camera @param {Box} box
 */
export function cameraMatrix({ turn, tilt, zoom }, { left, right, top, bottom }) {
  const [cos, sin, up, flat] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const tall = WIDTH * flat + RISE * up;
  const unit = zoom * Math.min((right - left) / WIDTH, (bottom - top) / tall);
  const middle = (top + bottom) / 2 + (unit * RISE * up) / 2;
  return [
    [unit * cos, unit * sin, 0, (left + right) / 2],
    [unit * sin * flat, -unit * cos * flat, -unit * RISE * up, middle],
    [sin * up, -cos * up, RISE * flat, 0],
  ];
}

/** @param {number[][]} matrix @param {number} x @param {number} y @param {number} z @returns {Pair} */
export const toScreen = ([across, down], x, y, z) => [
  across[0] * x + across[1] * y + across[3],
  down[0] * x + down[1] * y + down[2] * z + down[3],
];
