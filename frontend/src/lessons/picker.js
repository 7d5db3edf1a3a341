/** @import { Lesson } from "./state.js" */
import { html } from "lit-html";
import { dialog } from "../controls/dialog.js";
import { lesson, lessons, openLesson, picking } from "./state.js";

function openPicker() {
  picking.value = true;
}

function close() {
  picking.value = false;
}

/** Opens a lesson with the keyboard, and on a phone the screen, at its top. @param {Lesson} chosen */
export async function begin(chosen) {
  await openLesson(chosen);
  close();
  // A closing dialog first hands the focus back to its button.
  requestAnimationFrame(() => document.getElementById("lesson-title")?.focus());
}

/** @param {Lesson} entry */
const item = (entry) => html`<li>
  <button aria-current=${entry === lesson.value} @click=${() => begin(entry)}>
    <b>${entry.title}</b><small>${entry.summary}</small>
  </button>
</li>`;

const content = () => html`
  <p class="note">Each is a ready experiment: predict, move one thing, and see why.</p>
  <ol class="lessons">${lessons.value.map(item)}</ol>`;

export const lessonsButton = () =>
  html`<button class="quiet" aria-haspopup="dialog" @click=${openPicker}>Lessons</button>`;
export const lessonsDialog = () => dialog("Lessons", picking.value && content(), close);
