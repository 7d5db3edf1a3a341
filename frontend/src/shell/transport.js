import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { inputOf, select } from "../controls/fields.js";
import { icon, iconButton } from "../controls/icons.js";
import { clockName, formatCount, formatNumber } from "../format.js";
import {
  endTime,
  playing,
  SPEEDS,
  seek,
  speed,
  stepBy,
  time,
  togglePlay,
  clock as unit,
} from "../state/cursor.js";

/** @type {[number, string][]} */
const SPEED_OPTIONS = SPEEDS.map((factor) => [factor, `${factor}×`]);

/** @param {number} factor */
function setSpeed(factor) {
  speed.value = factor;
}

export function transport() {
  const clock = clockName(unit.value);
  const whole = clock !== "epoch";
  /** @param {number} moment */
  const written = (moment) => (whole ? formatCount(Math.floor(moment)) : formatNumber(moment, 3));
  const [now, end] = [written(time.value), written(endTime.value)];
  // Room for the widest reading, so that the slider holds still.
  const digits = 2 * Math.max(end.length, whole ? 0 : 5) + 3;
  const label = playing.value ? "Pause" : "Play";
  return html`
    <button class="primary round" aria-label=${label} title="${label} (space)" @click=${togglePlay}>
      ${icon(playing.value ? "pause" : "play")}
    </button>
    ${iconButton("first", "Go to the start", () => seek(0))}
    ${iconButton("back", "Step back", () => stepBy(-1))}
    ${iconButton("forward", "Step forward", () => stepBy(1))}
    <div class="slider" .style=${`--share:${time.value / (endTime.value || 1)}`}>
      <input type="range" aria-label="Time" aria-valuetext="${clock} ${now} of ${end}"
        min="0" max=${endTime.value} step=${whole ? 1 : "any"} .value=${live(String(time.value))}
        @input=${(/** @type {Event} */ event) => seek(Number(inputOf(event).value))}>
    </div>
    <span id="clock" .style=${`--letters:${clock.length};--digits:${digits}`}><span>${clock}</span> <b>${now}</b> / ${end}</span>
    ${select("Speed", SPEED_OPTIONS, speed.value, setSpeed)}`;
}
