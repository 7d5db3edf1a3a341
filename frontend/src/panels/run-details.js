/** @import { ProblemInfo, Run, Schemas } from "../types.js" */
import { signal } from "@preact/signals-core";
import { html, nothing } from "lit-html";
import { fold } from "../controls/fields.js";
import { dataTable } from "../controls/table.js";
import { tex } from "../controls/tex.js";
import { counted } from "../format.js";

const ENDINGS = {
  budget: "Ran its full length:",
  stop_loss: "Reached its target loss after",
  overflow: "Overflowed after",
  undefined: "Left the formula's domain after",
};

/** The rule is typeset only once its fold opens, which keeps KaTeX out of the first view. */
const ruleOpen = signal(false);

/** @param {Schemas["OptimizerEntry"]} entry */
export function rule(entry) {
  /** @param {ToggleEvent} event */
  const toggled = (event) => {
    ruleOpen.value = event.newState === "open";
  };
  return html`<details ?open=${ruleOpen.value} @toggle=${toggled}>
    <summary>Update rule</summary>
    <div class="fields">
      ${ruleOpen.value ? tex(entry.tex) : nothing}
      ${entry.torch ? html`<code>${entry.torch}</code>` : html`<p class="note">PyTorch has no such optimizer.</p>`}
    </div>
  </details>`;
}

/** Where the run ended, beside the optimum, in the data's own units. */
/** @param {Run} run @param {ProblemInfo} info */
export function result({ final, stop, steps }, { parameters, optimum, scaling }) {
  const solutions = optimum ? [final, optimum] : [final];
  const rows = [
    ...parameters.map((name, k) => [
      name,
      ...solutions.map((s) => (s.original_params ?? s.params)[k]),
    ]),
    ["loss", ...solutions.map(({ loss }) => loss)],
  ];
  const columns = ["parameter", "this run", "optimum"].slice(0, solutions.length + 1);
  return fold(
    "Result",
    html`<p class="note">${ENDINGS[stop]} ${counted(steps, "step")}.
        ${scaling ? "These are in the data's own units." : ""}</p>
      ${dataTable("Result", { columns, rows })}`,
  );
}
