/** @import { Chart, ChartState, Context, Frame, Size } from "../types.js" */
// Shows a chart on three stacked canvases, and repaints only those whose inputs changed.
import { effect, signal } from "@preact/signals-core";
import { theme } from "../state/appearance.js";
import { chartState } from "../state/chart-state.js";
import { playing } from "../state/cursor.js";
import { drawLayers, SHEETS } from "./chart.js";

/** Notes what is read from the state, so that no layer has to list its inputs. */
function stateWatcher() {
  /** @type {Map<keyof ChartState, unknown>} */
  const read = new Map();
  return {
    read,
    /** @param {ChartState} state */
    changes: (state) => [...read.keys()].filter((key) => state[key] !== read.get(key)),
    /** @param {ChartState} state @returns {ChartState} */
    watch(state) {
      read.clear();
      /** @param {ChartState} target @param {keyof ChartState & string} key */
      const get = (target, key) => read.set(key, target[key]).get(key);
      return new Proxy(state, { get });
    },
  };
}

const density = signal(devicePixelRatio);
(function followDensity() {
  density.value = devicePixelRatio;
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener("change", followDensity, { once: true });
})();

/**
 * @param {HTMLElement} element @param {Chart} chart
 * @param {(state: ChartState) => boolean} drawable
 */
export function hostChart(element, chart, drawable) {
  const frame = signal(/** @type {Frame | null} */ (null));
  const size = signal(/** @type {Size} */ ({ width: 0, height: 0 }));
  const frameInputs = stateWatcher();
  const sheets = SHEETS.map((name) => {
    const canvas = element.appendChild(document.createElement("canvas"));
    canvas.className = name;
    const context = /** @type {Context} */ (canvas.getContext("2d"));
    return { name, canvas, context, inputs: stateWatcher(), patched: false };
  });
  /** @type {unknown[]} */
  let paintedFor = [];
  let scheduled = false;

  function paint() {
    scheduled = false;
    const [state, { width, height }] = [chartState.value, size.value];
    if (!state || !width || !height || !drawable(state)) return;
    const setting = [size.value, theme.value, density.value];
    const resized = setting.some((value, k) => value !== paintedFor[k]);
    const reframed = resized || frameInputs.changes(state).length > 0;
    paintedFor = setting;
    if (reframed) frame.value = chart.frame(size.value, theme.value, frameInputs.watch(state));

    for (const sheet of sheets) {
      const { name, canvas, context, inputs } = sheet;
      const changes = inputs.changes(state);
      // Trails drawn piece by piece have seams, so they are drawn whole once playback rests.
      if (!reframed && !changes.length && (playing.value || !sheet.patched)) continue;
      const before = /** @type {number} */ (inputs.read.get("time"));
      const onlyLater = !reframed && String(changes) === "time" && state.time > before;
      sheet.patched = name === "trails" && playing.value && onlyLater;
      if (resized) {
        canvas.width = Math.round(width * density.value);
        canvas.height = Math.round(height * density.value);
        context.scale(canvas.width / width, canvas.height / height);
      }
      if (!sheet.patched) context.clearRect(0, 0, width, height);
      const since = sheet.patched ? before : undefined;
      const plot = /** @type {Frame} */ (frame.value);
      drawLayers(chart[name], context, plot, theme.value, inputs.watch(state), since);
    }
  }

  effect(() => {
    const [, , , , isPlaying] = [chartState, theme, density, size, playing].map((s) => s.value);
    if (scheduled) return;
    scheduled = true;
    // Playback already runs inside an animation frame; waiting for another would skip every second.
    if (isPlaying) queueMicrotask(paint);
    else requestAnimationFrame(paint);
  });
  new ResizeObserver(([{ contentRect }]) => {
    size.value = { width: contentRect.width, height: contentRect.height };
  }).observe(element);

  /** Repaints for a cause outside the state, such as a library that has just loaded. */
  const invalidate = () => {
    size.value = { ...size.peek() };
  };
  return { frame, invalidate };
}
