/** @import { Experiment, Fault, OptimizerSpec, Path, Scene, Schemas, ShownRun, ViewSettings } from "../types.js" */
// Keeps the server's answers in step with the experiment.
import { batch, computed, effect, signal } from "@preact/signals-core";
import { post, Refusal } from "../api/client.js";
import { latestOnly } from "../api/latest.js";
import { busiestPair } from "../geometry/plane.js";
import { optimizerEntry } from "./catalog.js";
import { experiment } from "./experiment.js";
import { viewSetting } from "./view.js";

/** The last experiment that the server accepted. It stays while a newer one is refused. */
export const scene = signal(/** @type {Scene | null} */ (null));
export const faults = signal(/** @type {Fault[]} */ ([]));
/** The share done of the request under way; null when there is none. */
export const progress = signal(/** @type {number | null} */ (null));

/** @type {{ scene: Scene, keys: string[] } | undefined} */
let last;

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {Experiment} wanted @param {ViewSettings["axes"]} axes */
const keyOf = ({ problem, start, optimizers }, axes) =>
  JSON.stringify([problem, start, optimizers, axes]);

/**
 * Asks only for what changed since the last call.
 * @param {Experiment} wanted @param {ViewSettings["axes"]} wantedAxes
 * @param {Parameters<typeof post>[2]} options @returns {Promise<Scene>}
 */
export async function computeScene(wanted, wantedAxes, options = {}) {
  const { problem, start, optimizers, looks } = wanted;
  const sent = keyOf(wanted, wantedAxes);
  const known = last?.scene;
  if (known && last?.keys.includes(sent)) {
    return { ...known, experiment: { ...known.experiment, looks } };
  }
  const sameProblem = known && same(known.experiment.problem, problem);
  const info = sameProblem
    ? known.info
    : await post("/api/problem", { problem }, { signal: options.signal });
  const count = info.parameters.length;
  const fits =
    count > 2 && wantedAxes && (wantedAxes === "principal" || Math.max(...wantedAxes) < count);
  const axes = fits ? wantedAxes : busiestPair(info);
  // A slice is fitted to all the paths together, so then none can be kept.
  const reply = await (count > 2
    ? askRuns({ problem, start, optimizers, slice: axes }, options)
    : askChangedRuns(wanted, sameProblem ? known : undefined, options));
  const resolved = {
    problem,
    start: start ?? info.start,
    optimizers: optimizers.map((spec, position) => resolve(spec, reply.runs[position].spec)),
    looks,
  };
  last = {
    scene: { experiment: resolved, info, reply, axes },
    keys: [sent, keyOf(resolved, wantedAxes)],
  };
  return last.scene;
}

/** @param {Schemas["RunsRequest"]} request @param {Parameters<typeof post>[2]} options */
const askRuns = (request, options) =>
  post("/api/runs", { ...request, record: ["rows_seen"] }, options);

/**
 * A slider moves one run. The others keep their replies, and so their traced paths.
 * @param {Experiment} wanted @param {Scene | undefined} known on the same problem
 * @param {Parameters<typeof post>[2]} options
 */
async function askChangedRuns({ problem, start, optimizers }, known, options) {
  const before = known?.experiment;
  if (before?.optimizers.length !== optimizers.length || !same(before.start, start)) {
    return askRuns({ problem, start, optimizers }, options);
  }
  const { reply } = /** @type {Scene} */ (known);
  const changed = [...optimizers.keys()].filter((k) => !same(before.optimizers[k], optimizers[k]));
  if (!changed.length) return reply;
  const request = { problem, start, optimizers: changed.map((k) => optimizers[k]) };
  const fresh = await askRuns(request, options).catch((error) => {
    for (const { loc } of error instanceof Refusal ? error.faults : []) {
      if (loc[1] === "optimizers" && typeof loc[2] === "number") loc[2] = changed[loc[2]];
    }
    throw error;
  });
  return { ...fresh, runs: reply.runs.map((run, k) => fresh.runs[changed.indexOf(k)] ?? run) };
}

/**
 * Fills in the server's choices, so that they hold still while other controls move and so that a
 * link means the same for ever. Settings that went unused are kept for when they matter again.
 * @param {OptimizerSpec} sent @param {OptimizerSpec} used
 */
function resolve(sent, { start, steps, epochs, ...used }) {
  /** @template {object} T @param {T} fields */
  const given = (fields) =>
    /** @type {T} */ (Object.fromEntries(Object.entries(fields).filter(([, set]) => set != null)));
  const length = (sent.steps ?? sent.epochs) == null ? { steps, epochs } : {};
  const schedule = sent.schedule && { ...used.schedule, ...given(sent.schedule) };
  return given({ ...used, ...length, ...given(sent), schedule });
}

const lane = latestOnly();
// Taking over the resolved settings changes the experiment, but not its answer.
let adopting = false;
const axesWanted = viewSetting("axes");

effect(() => {
  const [wanted, axes] = [experiment.value, axesWanted.value];
  if (!wanted || adopting) return;
  progress.value = 0;
  lane(async (signal) => {
    const onProgress = (/** @type {number} */ share) => {
      progress.value = share;
    };
    const outcome = await computeScene(wanted, axes, { signal, onProgress }).catch((error) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    signal.throwIfAborted();
    const newest = experiment.value === wanted && axesWanted.value === axes;
    adopting = true;
    batch(() => {
      if (newest) progress.value = null;
      if (outcome instanceof Refusal) {
        if (newest) faults.value = outcome.faults;
        return;
      }
      if (faults.value.length) faults.value = [];
      scene.value = outcome;
      if (newest) experiment.value = outcome.experiment;
    });
    adopting = false;
  });
});

const replied = computed(() => scene.value?.reply.runs ?? []);
const looks = computed(() => scene.value?.experiment.looks ?? []);

/** Every run, hidden or not, with its name and look. */
export const runs = computed(() => {
  const names = runNames(replied.value.map((run) => run.spec));
  return replied.value.map(
    (run, position) =>
      /** @type {ShownRun} */ ({
        ...run,
        ...looks.value[position],
        name: names[position],
        position,
      }),
  );
});

const selected = viewSetting("selected");
export const selectedRun = computed(
  () => runs.value[Math.min(selected.value, runs.value.length - 1)],
);

/** Labels or titles, numbered where they repeat. @param {OptimizerSpec[]} specs */
export function runNames(specs) {
  const titles = specs.map((spec) => spec.label || optimizerEntry(spec.type).title);
  return titles.map((title, position) => {
    const earlier = titles.slice(0, position).filter((other) => other === title).length;
    return earlier ? `${title} ${earlier + 1}` : title;
  });
}

/** What the server said against the value at this path of the request. @param {Path} path */
export const faultAt = (path) =>
  faults.value.find(({ loc }) => path.every((key, depth) => loc[depth + 1] === key))?.msg;
