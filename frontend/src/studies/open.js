/** @import { Study } from "./types.js" */
// The studies on offer, and the one that is open. Each one's code is loaded on first use.
import { batch, computed, effect, signal } from "@preact/signals-core";
import { menu } from "../controls/menu.js";
import { cursor, seek } from "../state/cursor.js";
import { embedded } from "../state/link.js";
import { warn } from "../state/notice.js";
import { setView, viewSetting } from "../state/view.js";

/** @type {{ id: string, label: string, hint: string, load: () => Promise<{ study: Study }> }[]} */
const STUDIES = [
  {
    id: "step",
    label: "Step inspector",
    hint: "One update, with its real numbers",
    load: () => import("./inspector/study.js"),
  },
  {
    id: "map",
    label: "Map of settings",
    hint: "A run for every pair of values of two settings",
    load: () => import("./maps/settings.js"),
  },
  {
    id: "basins",
    label: "Basins",
    hint: "Which minimum each start leads to",
    load: () => import("./maps/basins.js"),
  },
  {
    id: "seeds",
    label: "Many seeds",
    hint: "How much of a run is luck",
    load: () => import("./ensembles/study.js"),
  },
  {
    id: "race",
    label: "Fair race",
    hint: "Each optimizer at its best rate, on an equal budget",
    load: () => import("./race/study.js"),
  },
];

const main = viewSetting("main");
const wanted = computed(() => {
  const names = embedded?.some(Boolean) ? embedded : [main.value];
  return STUDIES.find(({ id }) => names.includes(id));
});

export const openStudy = signal(/** @type {Study | null} */ (null));

/** Whether a study's work is wanted. @param {string} id */
export const isOpen = (id) => wanted.value?.id === id;

/** @param {Study | null} study */
function show(study) {
  openStudy.value = study;
}

effect(() => {
  const entry = wanted.value;
  if (!entry) return show(null);
  entry.load().then(
    ({ study }) => entry === wanted.value && show(study),
    () => warn(`“${entry.label}” could not be loaded. Reload the page once the server answers.`),
  );
});

const ITEMS = STUDIES.map(({ id, label, hint }) => ({
  label,
  hint,
  action: () =>
    batch(() => {
      // By its end a run has all but stopped, so the first step is the one worth a look.
      if (id === "step" && cursor.value === Infinity) seek(0);
      setView({ main: id });
    }),
}));

export const studyMenu = () => menu("studies", "Study", ITEMS);
