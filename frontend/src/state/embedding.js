import { computed } from "@preact/signals-core";
import { viewSetting } from "./view.js";

/** The views named by ?embed=, which are shown without the rest of the page; else null. */
export const embedded = new URLSearchParams(location.search).get("embed")?.split(",") ?? null;

const main = viewSetting("main");

/** The ids among which a study finds out whether it is wanted. */
export const askedFor = computed(() => (embedded?.some(Boolean) ? embedded : [main.value]));
