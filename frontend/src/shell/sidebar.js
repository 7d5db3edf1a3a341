/** @import { Panel } from "../types.js" */
import { html } from "lit-html";
import { lessonPanel } from "../lessons/card.js";
import { problemPanel } from "../panels/problem.js";
import { runsPanel } from "../panels/runs.js";
import { setView, viewSetting } from "../state/view.js";

/** @type {Panel[]} */
const PANELS = [lessonPanel, runsPanel, problemPanel];

const wanted = viewSetting("panel");

export function sidebar() {
  const panels = PANELS.filter((panel) => panel.available?.() ?? true);
  const open = panels.find(({ id }) => id === wanted.value) ?? panels[0];
  return html`<div class="tabs">
      ${panels.map(
        ({ id, title }) =>
          html`<button aria-pressed=${id === open.id} @click=${() => setView({ panel: id })}>${title}</button>`,
      )}
    </div>
    <div class="panel">${open.template()}</div>`;
}
