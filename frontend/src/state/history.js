// Keeps the address bar and the page in step, which makes Back and Forward undo and redo.
import { effect } from "@preact/signals-core";
import { outage } from "../api/client.js";
import { catalog } from "./catalog.js";
import { playing } from "./cursor.js";
import { currentDocument, openDocument } from "./document.js";
import { edits, experiment } from "./experiment.js";
import { fromFragment, toFragment } from "./link.js";
import { warn } from "./notice.js";
import { faults, progress } from "./scene.js";

// One drag of a slider is one entry, and browsers limit how often the address may change.
const REST_MS = 300;

let recordedEdits = 0;
let timer = 0;
let navigations = 0;
let opening = false;

async function openAddress() {
  clearTimeout(timer);
  const turn = ++navigations;
  opening = true;
  const first = catalog.presets[0].experiment;
  try {
    const saved = location.hash ? await fromFragment(location.hash) : first;
    await openDocument(saved, { undoable: false });
  } catch (error) {
    warn(`This link cannot be opened. ${/** @type {Error} */ (error).message}`);
    if (!experiment.value) await openDocument(first, { undoable: false });
  }
  if (turn !== navigations) return;
  recordedEdits = edits.value;
  opening = false;
}

async function writeAddress() {
  const [turn, editsNow] = [navigations, edits.value];
  const fragment = await toFragment(currentDocument());
  if (opening || turn !== navigations || fragment === location.hash) return;
  history[editsNow === recordedEdits ? "replaceState" : "pushState"](null, "", fragment);
  recordedEdits = editsNow;
}

export async function followAddress() {
  addEventListener("popstate", openAddress);
  await openAddress();
  effect(() => {
    clearTimeout(timer);
    // While the server is away the edit is written unanswered, so that a reload loses nothing.
    const settled = progress.value === null || outage.value;
    if (playing.value || !settled || faults.value.length) return;
    currentDocument();
    timer = setTimeout(writeAddress, REST_MS);
  });
}
