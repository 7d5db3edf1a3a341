// One entry point, so that the exports load as one file.
export { codeSheet } from "./code-sheet.js";
export { pictureSheet } from "./picture-sheet.js";
export { saveCsv, saveJson } from "./trajectories.js";
