/** @import { Look } from "../types.js" */
import { html } from "lit-html";
import { inkOf } from "../charts/pen.js";
import { theme } from "../state/appearance.js";

/** A sample of a run's line. @param {Pick<Look, "style">} look */
export function swatch(look) {
  const { colour, dashes } = inkOf({ ...theme.value, scale: 1 }, look);
  return html`<svg class="swatch" viewBox="0 0 24 8" aria-hidden="true">
    <path d="M0 4h24" stroke=${colour} stroke-width="3" stroke-dasharray=${dashes.join(" ") || "none"} />
  </svg>`;
}
