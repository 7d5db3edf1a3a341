// Playback from the keyboard, wherever the focus is not on something that wants the key.
import { seek, stepBy, togglePlay } from "../state/cursor.js";

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  Home: () => seek(0),
  End: () => seek(Infinity),
};

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const owners =
      event.key === " " ? "button, summary, input:not([type=range])" : "input, .table, .tex";
    const taken = event.defaultPrevented || target.closest(`${owners}, select, textarea, dialog`);
    if (modified || taken || !KEYS[event.key]) return;
    event.preventDefault();
    KEYS[event.key]();
  });
}
