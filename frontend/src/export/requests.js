// A request as code that sends it.
const WIDTH = 88;
/** @type {Record<string, string>} */
const PYTHON_WORDS = { true: "True", false: "False", null: "None" };

/**
 * JSON, broken into lines only where it is long. With Python's three words, it is Python too.
 * @param {unknown} value @param {Record<string, string>} words @returns {string}
 */
function literal(value, words = {}, indent = "") {
  if (value === null || typeof value !== "object") {
    const text = JSON.stringify(value);
    return words[text] ?? text;
  }
  const inner = `${indent}  `;
  const list = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => (list ? "" : `${JSON.stringify(key)}: `) + literal(item, words, inner));
  const [open, close] = list ? "[]" : "{}";
  const flat = open + items.join(", ") + close;
  const numbers = list && value.flat().every((item) => typeof item === "number");
  if (numbers || (indent.length + flat.length <= WIDTH && !flat.includes("\n"))) return flat;
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** The shell expands nothing in a quoted here-document, and no line of JSON can be its end mark. */
/** @param {string} url @param {object} request */
export const asCurl = (url, request) => `curl '${url.replaceAll("'", "%27")}' \\
  --header 'Content-Type: application/json' --data-binary @- <<'JSON'
${literal(request)}
JSON
`;

/** @param {string} url @param {object} request */
export const asHttpx = (url, request) => `import httpx

request = ${literal(request, PYTHON_WORDS)}
response = httpx.post(${JSON.stringify(url)}, json=request, timeout=None)
if response.is_error:
    raise SystemExit(response.text)
for run in response.json()["runs"]:
    print(run["spec"]["type"], run["final"])
`;
