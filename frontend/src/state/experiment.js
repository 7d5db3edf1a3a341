/** @import { Experiment, Look, OptimizerSpec, ProblemSpec, Schemas } from "../types.js" */
// The experiment, and every way of editing it.
import { batch, computed, signal } from "@preact/signals-core";
import { catalog, optimizerEntry } from "./catalog.js";
import { askedFor } from "./embedding.js";
import { INITIAL_VIEW, setView, view } from "./view.js";

export const experiment = signal(/** @type {Experiment | null} */ (null));
/** Counts the user's own edits, each burst of which becomes an entry in the browser's history. */
export const edits = signal(0);

/** Counts changes to another problem, each of which opens on its finished picture. */
export const arrivals = signal(0);

/** While a log is being checked, the settings are the user's account of their own loop. */
export const checking = computed(() => askedFor.value.includes("check"));

const current = () => /** @type {Experiment} */ (experiment.peek());
const ROW_FIELDS = ["batch_size", "seed", "sampling", "epochs", "steps"];
const STAND_INS = ["adam", "rmsprop"];

/** A change of view that Back undoes. @param {Parameters<typeof setView>[0]} changes */
export function editView(changes) {
  batch(() => {
    setView(changes);
    edits.value++;
  });
}

/** @param {Partial<Experiment>} changes @param {Parameters<typeof setView>[0]} viewChanges */
export function edit(changes, viewChanges = {}) {
  batch(() => {
    experiment.value = { ...current(), ...changes };
    editView(viewChanges);
  });
}

/** @param {number} position @param {OptimizerSpec} spec */
const replaceRun = (position, spec) =>
  edit({ optimizers: current().optimizers.with(position, spec) });

/** Undefined removes a setting. @param {number} position @param {Partial<OptimizerSpec>} changes */
export function editRun(position, changes) {
  const spec = { ...current().optimizers[position], ...changes };
  // Replayed rows would override these settings and leave their controls dead.
  if (ROW_FIELDS.some((field) => field in changes)) delete spec.batches;
  replaceRun(position, spec);
}

/** Keeps what means the same under any rule. @param {number} position @param {string} type */
export function changeRule(position, type) {
  const { steps, epochs, seed, start, stop_loss, schedule } = current().optimizers[position];
  replaceRun(position, { type, steps, epochs, seed, start, stop_loss, schedule });
}

/** @param {Look[]} looks */
export function freeStyle(looks) {
  let style = 0;
  while (looks.some((look) => look.style === style)) style++;
  return style;
}

/** Adds a run in the first free style and selects it. @param {OptimizerSpec} spec */
export function addRun(spec) {
  const { optimizers, looks } = current();
  const style = freeStyle(looks);
  edit(
    { optimizers: [...optimizers, spec], looks: [...looks, { style, hidden: false }] },
    { selected: optimizers.length },
  );
}

/** @param {number} position */
export function removeRun(position) {
  const { optimizers, looks } = current();
  const { selected } = view.peek();
  edit(
    { optimizers: optimizers.toSpliced(position, 1), looks: looks.toSpliced(position, 1) },
    { selected: Math.max(0, selected >= position ? selected - 1 : selected) },
  );
}

/** @param {number} position @param {Partial<Look>} changes */
export function editLook(position, changes) {
  const { looks } = current();
  edit({ looks: looks.with(position, { ...looks[position], ...changes }) });
}

/** Moves the run's own start if it has one, else everyone's. */
/** @param {number} position @param {number[]} start */
export function moveStart(position, start) {
  if (current().optimizers[position]?.start) editRun(position, { start });
  else edit({ start });
}

/** @param {object} changes */
const problemWith = (changes) => /** @type {ProblemSpec} */ ({ ...current().problem, ...changes });

/** A small change, under which the start and rates still make sense. @param {object} changes */
export const editProblem = (changes) => edit({ problem: problemWith(changes) });

/** A change of parameters or their units: the server picks start and rates afresh. */
/** @param {object} changes */
export function reshapeProblem(changes) {
  const optimizers = current().optimizers.map(({ lr, start, batches, ...kept }) => kept);
  land(problemWith(changes), optimizers);
}

/** Another problem altogether, for the same optimizers at their defaults. */
/** @param {ProblemSpec} problem @param {number} [steps] */
export function chooseProblem(problem, steps) {
  const types = current().optimizers.map((spec) => spec.type);
  const spare = STAND_INS.filter((type) => !types.includes(type));
  const rules = types.map((type) => optimizerEntry(type).tex);
  const optimizers = types.map((type, position) => {
    // A surface has no rows, so types that differ only in their batches would share one path.
    const twin = problem.type === "surface" && rules.indexOf(rules[position]) < position;
    return { type: (twin && spare.shift()) || type, steps };
  });
  land(problem, optimizers);
  arrivals.value++;
}

/** @param {ProblemSpec} problem @param {OptimizerSpec[]} optimizers */
function land(problem, optimizers) {
  const stated = current().optimizers.map(({ start, batches, ...kept }) => kept);
  const { axes, window, fitWindow, mapRanges, mapTarget } = INITIAL_VIEW;
  edit(
    { problem, start: undefined, optimizers: checking.peek() ? stated : optimizers },
    { axes, window, fitWindow, mapRanges, mapTarget },
  );
}

/** @param {ProblemSpec} problem */
export const standardizing = (problem) =>
  ("standardize" in problem && problem.standardize) || false;

/** @param {number} position @param {Schemas["Fix"]} fix */
export function applyFix(position, { problem, start, optimizer }) {
  batch(() => {
    if (standardizing(problem) !== standardizing(current().problem)) {
      reshapeProblem({ standardize: standardizing(problem) });
      edit({ start });
    }
    for (const field of ["l2", "loss"]) {
      const value = Reflect.get(problem, field);
      if (value && value !== Reflect.get(current().problem, field)) editProblem({ [field]: value });
    }
    const shared = String(start) === String(current().start);
    replaceRun(position, { ...optimizer, start: shared ? undefined : start });
  });
}

export const canAddRun = () =>
  (experiment.value?.optimizers.length ?? 0) < (catalog.limits.max_runs ?? Infinity);
