/** @import { Experiment, Panel } from "../types.js" */
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { icon, iconButton } from "../controls/icons.js";
import { menu } from "../controls/menu.js";
import { swatch } from "../controls/swatch.js";
import { formatNumber, inWords } from "../format.js";
import { catalog } from "../state/catalog.js";
import { addRun, canAddRun, editLook, experiment, removeRun } from "../state/experiment.js";
import { runNames, runs } from "../state/scene.js";
import { setView, viewSetting } from "../state/view.js";
import { runSettings } from "./run-settings.js";

const selected = viewSetting("selected");

/** The last result for a run of the experiment, whose list may be an edit ahead of the results. */
/** @param {Experiment} wanted @param {number} position */
const resultOf = ({ looks, optimizers }, position) =>
  runs.value.find(
    (run) => run.style === looks[position].style && run.spec.type === optimizers[position].type,
  );

/** @param {Experiment} wanted @param {string} name @param {number} position */
function runRow(wanted, name, position) {
  const look = wanted.looks[position];
  const result = resultOf(wanted, position);
  const { verdict, message } = result?.diagnosis ?? {};
  const copy = () => addRun({ ...wanted.optimizers[position], label: undefined });
  const flip = () => editLook(position, { hidden: !look.hidden });
  return html`<li class=${look.hidden ? "run off" : "run"}>
    <button class="pick" aria-pressed=${position === selected.value} title=${message ?? ""}
      @click=${() => setView({ selected: position })}>
      ${swatch(look)}<b>${name}</b>
      <small>
        ${verdict ? html`<span class="verdict ${verdict}">${inWords(verdict)}</span>` : nothing}
        ${formatNumber(result?.final.loss)}
      </small>
    </button>
    <span class="actions">
      ${iconButton("copy", `Copy ${name}`, copy, { disabled: !canAddRun() })}
      ${iconButton(look.hidden ? "hidden" : "shown", `${look.hidden ? "Show" : "Hide"} ${name}`, flip)}
      ${iconButton("close", `Remove ${name}`, () => removeRun(position), { disabled: wanted.looks.length < 2 })}
    </span>
  </li>`;
}

function template() {
  const wanted = /** @type {Experiment} */ (experiment.value);
  const position = Math.min(selected.value, wanted.optimizers.length - 1);
  const { steps, epochs } = wanted.optimizers[position];
  const choices = catalog.optimizers.map(({ type, title, description }) => ({
    label: title,
    hint: description,
    action: () => addRun({ type, steps, epochs }),
  }));
  return html`
    <ul class="runs" aria-label="Runs">
      ${runNames(wanted.optimizers).map((name, k) => runRow(wanted, name, k))}
    </ul>
    ${menu("add-run", html`${icon("plus")}Add a run`, choices, !canAddRun())}
    ${keyed(position, runSettings(position, wanted.optimizers[position], resultOf(wanted, position)))}`;
}

/** @type {Panel} */
export const runsPanel = { id: "runs", title: "Runs", template };
