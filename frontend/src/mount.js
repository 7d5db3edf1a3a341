import { effect } from "@preact/signals-core";
import { render } from "lit-html";

/**
 * Renders a template into an element, and again whenever a signal that it read changes.
 * @param {HTMLElement} element @param {() => unknown} template
 */
export function mount(element, template) {
  effect(() => {
    render(template(), element);
  });
}
