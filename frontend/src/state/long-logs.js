/** @import { RunsRequest } from "../types.js" */
// A log too long for an address stays in this tab, and the address holds its key: in memory for
// Back and Forward, and the newest in the tab's storage for a reload.
import { warn } from "./notice.js";
import { pack, unpack } from "./packing.js";
import { view } from "./view.js";

const MOST_CHARACTERS = 60_000;
const SLOT = "steepest.log";

/** Logs by their keys. @type {Map<string, string>} */
const kept = new Map();
let stored = "";

/** @param {string} log */
export const fitsInLink = (log) => log.length <= MOST_CHARACTERS;

/** @param {RunsRequest} saved @returns {Promise<RunsRequest>} */
export async function withLogSetAside(saved) {
  const log = String(saved.view?.log ?? "");
  if (fitsInLink(log)) return saved;
  const key = [...kept].find(([, known]) => known === log)?.[0] ?? String(Math.random());
  kept.set(key, log);
  if (log !== stored) {
    try {
      sessionStorage.setItem(SLOT, await pack({ key, log }));
      stored = log;
    } catch {
      // Storage is full or refused, so leaving the page asks first.
    }
  }
  return { ...saved, view: { ...saved.view, log: "", logKey: key } };
}

/** @param {string} wanted */
async function fromStorage(wanted) {
  try {
    const { key, log } = await unpack(sessionStorage.getItem(SLOT) ?? "");
    if (key !== wanted) return;
    kept.set(key, log);
    stored = log;
  } catch {
    // Nothing is stored: the link comes from elsewhere.
  }
}

/** @param {RunsRequest} saved @returns {Promise<RunsRequest>} */
export async function withLogRestored(saved) {
  const key = saved?.view?.logKey;
  if (typeof key !== "string") return saved;
  if (!kept.has(key)) await fromStorage(key);
  if (!kept.has(key)) warn("This link’s log was too long to be held in it. Paste the log again.");
  return { ...saved, view: { ...saved.view, log: kept.get(key) ?? "" } };
}

addEventListener("beforeunload", (event) => {
  const { log } = view.peek();
  if (!fitsInLink(log) && log !== stored) event.preventDefault();
});
