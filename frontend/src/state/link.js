/** @import { RunsRequest } from "../types.js" */
// A link's fragment is "v1." and then the document: JSON, deflated, in URL-safe base 64.
import { TOO_NEW, VERSION } from "./document.js";

/** The views named by ?embed=, which are shown without the rest of the page; else null. */
export const embedded = new URLSearchParams(location.search).get("embed")?.split(",") ?? null;

/** @param {BlobPart} content @param {GenericTransformStream} transform */
const through = (content, transform) =>
  new Response(new Blob([content]).stream().pipeThrough(transform));

/** @param {RunsRequest} saved */
export async function toFragment(saved) {
  const packed = await through(
    JSON.stringify(saved),
    new CompressionStream("deflate"),
  ).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (b) => String.fromCharCode(b)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @param {string} fragment @returns {Promise<RunsRequest>} */
export async function fromFragment(fragment) {
  const [, version, payload = ""] = fragment.match(/^#v(\d+)\.(.*)/) ?? [];
  if (Number(version) > VERSION) throw new Error(TOO_NEW);
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    // The format's checksum catches a changed character as well as a missing end.
    return await through(packed, new DecompressionStream("deflate")).json();
  } catch {
    throw new Error("It is damaged, perhaps cut short when it was copied.");
  }
}
