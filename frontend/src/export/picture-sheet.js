/** @import { View } from "../types.js" */
/** @import { Sheet } from "./menu.js" */
/** @import { Subject } from "./slide.js" */
// A preview of the slide, and the buttons that save it.
import { computed, effect, signal } from "@preact/signals-core";
import { html } from "lit-html";
import { shading } from "../charts/surface.js";
import { segments } from "../controls/fields.js";
import { download } from "../download.js";
import { dark, readTheme } from "../state/appearance.js";
import { shown } from "../state/chart-state.js";
import { playing, togglePlay } from "../state/cursor.js";
import { viewsOnShow } from "../views/stage.js";
import { surfaceView } from "../views/surface.js";
import { gifOf } from "./gif.js";
import { drawSlide, SLIDE, slideContext } from "./slide.js";
import { svgOf } from "./svg.js";

const DENSITY = 2;
/** @type {["light" | "dark", string][]} */
const SCHEMES = [
  ["light", "Light"],
  ["dark", "Dark"],
];

/** @template T @param {{ value: T }} setting */
const into = (setting) => (/** @type {T} */ value) => {
  setting.value = value;
};

/** @returns {Sheet} */
export function pictureSheet() {
  if (playing.value) togglePlay();
  const all = viewsOnShow().filter(
    (view) => view !== surfaceView || shading.value !== "unavailable",
  );
  /** @type {[View[], string][]} */
  const choices = all.map((view) => [[view], view.title]);
  choices.unshift([all, "All"]);
  const views = signal(all);
  const scheme = signal(SCHEMES[Number(dark.value)][0]);
  const theme = computed(() => readTheme(scheme.value));
  /** @returns {Subject} */
  const subject = () => ({ views: views.value, theme: theme.value, state: shown() });
  const name = () => (views.value.length > 1 ? "steepest" : views.value[0].id);

  const canvas = Object.assign(document.createElement("canvas"), {
    role: "img",
    ariaLabel: "Preview",
  });
  const stopPreview = effect(() => {
    // The 3D layer only peeks at its shader, which may still be loading.
    shading.value;
    drawSlide(slideContext(canvas, DENSITY), subject());
  });

  const savePng = () => canvas.toBlob((blob) => blob && download(`${name()}.png`, blob));
  const saveSvg = () => download(`${name()}.svg`, svgOf(subject()));

  const progress = signal(/** @type {number | null} */ (null));
  let recording = new AbortController();
  async function saveGif() {
    const file = `${name()}.gif`;
    recording = new AbortController();
    try {
      download(file, await gifOf(subject(), recording.signal, into(progress)));
    } catch (error) {
      if (!recording.signal.aborted) throw error;
    } finally {
      progress.value = null;
    }
  }
  const cancel = () => recording.abort();

  function template() {
    const [busy, flat] = [progress.value !== null, !views.value.includes(surfaceView)];
    const note = `The PNG is ${SLIDE.width * DENSITY} × ${SLIDE.height * DENSITY}.${flat ? "" : " SVG is for 2D charts."}`;
    const still = views.value.some((view) => view.still);
    // One button starts and cancels, so that the keyboard's focus stays on it.
    return html`<div class="export">
      <div class="row">
        ${segments("Chart", choices, views.value, into(views))}
        ${segments("Colours", SCHEMES, scheme.value, into(scheme))}
      </div>
      ${canvas}
      <div class="buttons">
        ${busy ? html`<progress aria-label="Making the GIF" .value=${progress.value}></progress>` : html`<span class="note">${note}</span>`}
        <button class="outlined" ?disabled=${still && !busy} @click=${busy ? cancel : saveGif}>${busy ? "Cancel" : "Save GIF"}</button>
        <button class="outlined" ?disabled=${!flat} @click=${saveSvg}>Save SVG</button>
        <button class="primary" @click=${savePng}>Save PNG</button>
      </div>
    </div>`;
  }

  function leave() {
    cancel();
    stopPreview();
  }
  return { title: "Export a picture", template, leave };
}
