import { html } from "lit-html";
import { icon } from "./icons.js";

/** @typedef {{ label: string, hint?: string, action: () => void }} MenuItem */

/** Puts a menu under its button, or over it where there is more room. @param {ToggleEvent} event */
function place(event) {
  const list = /** @type {HTMLElement} */ (event.target);
  const button = /** @type {Element} */ (list.previousElementSibling).getBoundingClientRect();
  const below = innerHeight - button.bottom > Math.min(button.top, 320);
  const fromLeft = button.left < innerWidth - button.right;
  Object.assign(list.style, {
    top: below ? `${button.bottom + 4}px` : "auto",
    bottom: below ? "auto" : `${innerHeight - button.top + 4}px`,
    left: fromLeft ? `${button.left}px` : "auto",
    right: fromLeft ? "auto" : `${innerWidth - button.right}px`,
    maxHeight: `${(below ? innerHeight - button.bottom : button.top) - 16}px`,
    maxWidth: `${(fromLeft ? innerWidth - button.left : button.right) - 8}px`,
  });
}

/**
 * A button with a list of actions. The browser's popover gives it Escape and click-away.
 * @param {string} id @param {unknown} title @param {MenuItem[]} items
 */
export const menu = (id, title, items, disabled = false) => html`
  <button class="quiet" popovertarget=${id} ?disabled=${disabled}>${title}${icon("down")}</button>
  <div class="menu" id=${id} popover @beforetoggle=${place}>
    ${items.map(
      ({ label, hint, action }) => html`
        <button popovertarget=${id} popovertargetaction="hide" @click=${() => action()}>
          ${label}${hint && html`<small>${hint}</small>`}
        </button>`,
    )}
  </div>`;
