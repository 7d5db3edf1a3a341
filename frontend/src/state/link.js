/** @import { RunsRequest } from "../types.js" */
// A link's fragment is "v1." and then the document, packed.
import { TOO_NEW, VERSION } from "./document.js";
import { withLogRestored, withLogSetAside } from "./long-logs.js";
import { pack, unpack } from "./packing.js";

/** @param {RunsRequest} saved */
export const toFragment = async (saved) =>
  `#v${VERSION}.${await pack(await withLogSetAside(saved))}`;

/** @param {string} fragment @returns {Promise<RunsRequest>} */
export async function fromFragment(fragment) {
  const [, version, payload = ""] = fragment.match(/^#v(\d+)\.(.*)/) ?? [];
  if (Number(version) > VERSION) throw new Error(TOO_NEW);
  const saved = await unpack(payload).catch(() => {
    throw new Error("It is damaged, perhaps cut short when it was copied.");
  });
  return withLogRestored(saved);
}
