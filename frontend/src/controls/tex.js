import { signal } from "@preact/signals-core";
import { html } from "lit-html";
import { guard } from "lit-html/directives/guard.js";

const katex = signal(/** @type {typeof import("katex").default | null} */ (null));
let requested = false;

async function loadKatex() {
  requested = true;
  const styles = Object.assign(document.createElement("link"), {
    rel: "stylesheet",
    href: TEX_STYLES,
  });
  document.head.append(styles);
  try {
    katex.value = (await import("katex")).default;
  } catch {
    // The server is away; the next render asks again.
    requested = false;
  }
}

/** Typeset mathematics. KaTeX is fetched the first time that any is shown. @param {string} source */
export function tex(source) {
  if (!requested) loadKatex();
  const library = katex.value;
  const typeset = () => {
    const node = document.createElement("div");
    library?.render(source, node, { displayMode: true, fleqn: true, throwOnError: false });
    return node;
  };
  return html`<div class="tex" tabindex="0">${guard([source, library], typeset)}</div>`;
}
