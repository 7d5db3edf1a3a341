/** @import { Panel } from "../types.js" */
import { html } from "lit-html";
import { problemPanel } from "../panels/problem.js";
import { runsPanel } from "../panels/runs.js";
import { setView, viewSetting } from "../state/view.js";

/** @type {Panel[]} */
const PANELS = [runsPanel, problemPanel];

const wanted = viewSetting("panel");

export function sidebar() {
  const open = PANELS.find(({ id }) => id === wanted.value) ?? PANELS[0];
  return html`<div class="tabs">
      ${PANELS.map(
        ({ id, title }) =>
          html`<button aria-pressed=${id === open.id} @click=${() => setView({ panel: id })}>${title}</button>`,
      )}
    </div>
    <div class="panel">${open.template()}</div>`;
}
