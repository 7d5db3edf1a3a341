/** @import { Catalog } from "../types.js" */
import { get } from "../api/client.js";

/** Every control is built from this, so the page waits for it. @type {Catalog} */
export const catalog = await get("/api/catalog");

/** @param {string} type */
export const optimizerEntry = (type) =>
  catalog.optimizers.find((entry) => entry.type === type) ?? catalog.optimizers[0];
