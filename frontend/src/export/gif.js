/** @import { Subject } from "./slide.js" */
import { rollups } from "d3-array";
import { GIFEncoder, nearestColorIndex, quantize } from "gifenc";
import { composeSlide, SLIDE, slideContext } from "./slide.js";

const MOST_FRAMES = 100;
const PLAY_MS = 6000;
const SLOWEST_FRAME_MS = 250;
const HOLD_MS = 2000;
const UNCHANGED = 255;
const EXACT_COLOURS = 64;

/** @param {number} pixel */
const rgbOf = (pixel) => [...new Uint8Array(Uint32Array.of(pixel).buffer, 0, 3)];

/** The library works in 16-bit colour, which tints pale bands, so the commonest are kept exact. */
/** @param {Uint32Array} pixels */
function paletteOf(pixels) {
  const commonest = rollups(pixels, (same) => same.length, Number)
    .sort((a, b) => b[1] - a[1])
    .slice(0, EXACT_COLOURS)
    .map(([pixel]) => rgbOf(pixel));
  const colours = [
    ...commonest,
    ...quantize(new Uint8ClampedArray(pixels.buffer), UNCHANGED - EXACT_COLOURS),
  ];
  /** @type {Map<number, number>} */
  const known = new Map();
  return {
    table: Array.from({ length: UNCHANGED + 1 }, (_, k) => colours[k] ?? colours[0]),
    /** @param {number} pixel */
    indexOf(pixel) {
      const index = known.get(pixel) ?? nearestColorIndex(colours, rgbOf(pixel));
      known.set(pixel, index);
      return index;
    },
  };
}

/**
 * The runs from start to end, looping.
 * @param {Subject} subject @param {AbortSignal} signal @param {(share: number) => void} onProgress
 */
export async function gifOf(subject, signal, onProgress) {
  const { width, height } = SLIDE;
  const { endTime, runs } = subject.state;
  const last = Math.min(MOST_FRAMES, Math.max(0, ...runs.map((run) => run.steps)));
  const context = slideContext(document.createElement("canvas"), 1);
  const slide = composeSlide(subject);
  slide.ground(context);
  const ground = context.getImageData(0, 0, width, height);

  /** @param {number} frame */
  function pixelsOf(frame) {
    context.putImageData(ground, 0, 0);
    slide.runs(context, frame === last ? endTime : (frame * endTime) / last);
    return new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
  }

  // One palette for all frames keeps colours from flickering, and the last frame has them all.
  const { table, indexOf } = paletteOf(pixelsOf(last));
  const encoder = GIFEncoder();
  /** @type {Uint32Array | undefined} */
  let before;
  for (let frame = 0; frame <= last; frame++) {
    onProgress(frame / (last + 1));
    await new Promise((resume) => setTimeout(resume));
    signal.throwIfAborted();
    const pixels = pixelsOf(frame);
    // Pixels that stay are left transparent, which makes the file many times smaller.
    const changes = new Uint8Array(pixels.length);
    for (let k = 0; k < pixels.length; k++) {
      changes[k] = pixels[k] === before?.[k] ? UNCHANGED : indexOf(pixels[k]);
    }
    encoder.writeFrame(changes, width, height, {
      palette: frame ? undefined : table,
      delay: frame === last ? HOLD_MS : Math.min(SLOWEST_FRAME_MS, PLAY_MS / last),
      transparent: frame > 0,
      transparentIndex: UNCHANGED,
      dispose: 1,
    });
    before = pixels;
  }
  encoder.finish();
  return new Blob([encoder.bytes()], { type: "image/gif" });
}
