// Theme and projector mode belong to the reader, so they are kept in the browser and not in links.
import { computed, effect, signal } from "@preact/signals-core";

const PROJECTOR_SCALE = 1.3;
const RUN_COLOURS = 8;
const systemDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} key */
function remembered(key) {
  const setting = signal("");
  try {
    setting.value = localStorage.getItem(`steepest.${key}`) ?? "";
    effect(() => localStorage.setItem(`steepest.${key}`, setting.value));
  } catch {
    // A page in another site's frame may be refused storage; the choice then lasts for the visit.
  }
  return setting;
}

const chosenScheme = remembered("scheme");
const chosenSize = remembered("size");
const prefersDark = signal(systemDark.matches);
systemDark.addEventListener("change", () => {
  prefersDark.value = systemDark.matches;
});

export const dark = computed(() =>
  chosenScheme.value ? chosenScheme.value === "dark" : prefersDark.value,
);
export const projector = computed(() => chosenSize.value === "projector");

export function toggleDark() {
  chosenScheme.value = dark.value ? "light" : "dark";
}

export function toggleProjector() {
  chosenSize.value = projector.value ? "" : "projector";
}

/**
 * The style sheet's colours, for drawing on a canvas. `scale` multiplies text and line sizes.
 * @param {"light" | "dark"} scheme @param {number} scale
 */
export function readTheme(scheme, scale = 1) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.colorScheme = scheme;
  /** @param {string} name */
  const colour = (name) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const theme = {
    scale,
    font: getComputedStyle(probe).fontFamily,
    paper: colour("paper"),
    ink: colour("ink"),
    muted: colour("muted"),
    rule: colour("rule"),
    point: colour("point"),
    valley: colour("valley"),
    slope: colour("slope"),
    peak: colour("peak"),
    contour: colour("contour"),
    map: [0, 1, 2, 3, 4].map((shade) => colour(`map-${shade}`)),
    basins: [0, 1, 2, 3, 4, 5, 6].map((basin) => colour(`basin-${basin}`)),
    diverged: colour("diverged"),
    hatching: colour("hatching"),
    runs: Array.from({ length: RUN_COLOURS }, (_, style) => colour(`run-${style}`)),
  };
  probe.remove();
  return theme;
}

export const theme = computed(() =>
  readTheme(dark.value ? "dark" : "light", projector.value ? PROJECTOR_SCALE : 1),
);

effect(() => {
  document.documentElement.style.colorScheme = dark.value ? "dark" : "light";
  document.documentElement.style.setProperty("--scale", String(theme.value.scale));
});
