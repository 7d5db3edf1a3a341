import { inform } from "./state/notice.js";

/** @param {string} text @param {string} what such as "Link" */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    inform(`${what} copied.`);
  } catch {
    // A page served to a class over plain HTTP has no clipboard.
    prompt(`${what} to copy:`, text);
  }
}
