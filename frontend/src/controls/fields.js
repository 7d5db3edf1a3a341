// Plain form controls. Each takes its value and a function to call with a new one.
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";

/** @param {Event} event */
export const inputOf = (event) => /** @type {HTMLInputElement} */ (event.target);

/**
 * A refusal, beside its control. A formula's ends in two lines, itself and a ^ under the character
 * at fault, which becomes a highlight so that it survives wrapping.
 * @param {string | undefined} message
 */
export function fault(message) {
  if (!message) return nothing;
  const [, words, formula, indent] = message.match(/^([\s\S]*)\n(.*)\n( *)\^+$/) ?? [];
  if (!words) return html`<p class="fault" role="alert">${message}</p>`;
  const [characters, at] = [[...formula], indent.length];
  const [before, after] = [characters.slice(0, at).join(""), characters.slice(at + 1).join("")];
  return html`<p class="fault" role="alert">${words}
    <code>${before}<mark>${characters[at] ?? " "}</mark>${after}</code></p>`;
}

/**
 * @template T
 * @param {string} label @param {[T, string, string?][]} options values, names and hints
 * @param {T} value @param {(value: T) => void} set
 */
export function select(label, options, value, set) {
  const choose = (/** @type {Event} */ event) => set(options[Number(inputOf(event).value)][0]);
  return html`<select aria-label=${label} @change=${choose}>
    ${options.map(([option, name], k) => html`<option value=${k} .selected=${live(option === value)}>${name}</option>`)}
  </select>`;
}

/** A select with its label beside it. @type {typeof select} */
export const choice = (label, options, value, set) =>
  html`<label class="row"><span>${label}</span>${select(label, options, value, set)}</label>`;

/** A few exclusive options, all on show. @type {typeof select} */
export const segments = (label, options, value, set) =>
  html`<div class="segments" role="group" aria-label=${label}>
    ${options.map(
      ([option, name, hint]) =>
        html`<button title=${hint ?? nothing} aria-pressed=${option === value} @click=${() => option === value || set(option)}>${name}</button>`,
    )}
  </div>`;

/** @param {string} label @param {boolean} on @param {(on: boolean) => void} set */
export const checkbox = (label, on, set) =>
  html`<label class="check"><input type="checkbox" .checked=${live(on)}
    @change=${(/** @type {Event} */ event) => set(inputOf(event).checked)}><span>${label}</span></label>`;

/** @param {string} label @param {boolean} on @param {(on: boolean) => void} set */
export const toggle = (label, on, set) =>
  html`<button class="quiet small" aria-pressed=${on} @click=${() => set(!on)}>${label}</button>`;

/** A section that opens with one click. @param {string} title @param {unknown} content */
export const fold = (title, content) =>
  html`<details><summary>${title}</summary><div class="fields">${content}</div></details>`;
