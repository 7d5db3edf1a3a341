// A value as short text: JSON, deflated, in URL-safe base 64.

// Bytes are passed as arguments, of which an engine takes only so many.
const CHUNK_BYTES = 2 ** 14;

/** @param {BlobPart} content @param {GenericTransformStream} transform */
const through = (content, transform) =>
  new Response(new Blob([content]).stream().pipeThrough(transform));

/** @param {unknown} value */
export async function pack(value) {
  const deflated = through(JSON.stringify(value), new CompressionStream("deflate"));
  const bytes = new Uint8Array(await deflated.arrayBuffer());
  let binary = "";
  for (let k = 0; k < bytes.length; k += CHUNK_BYTES) {
    binary += String.fromCharCode(...bytes.subarray(k, k + CHUNK_BYTES));
  }
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The format's checksum catches a changed character as well as a missing end. */
/** @param {string} text @returns {Promise<any>} */
export async function unpack(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  return through(bytes, new DecompressionStream("deflate")).json();
}
