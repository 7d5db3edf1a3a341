// Bundles the page into the Python package: two HTML files, hashed assets, and a .gz of each text.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const SITE = "../backend/steepest/static";
const files = new Map();

// Every browser that runs the page reads WOFF2, so KaTeX's two older formats stay out of the wheel.
const woff2Only = {
  name: "woff2-only",
  setup: (bundler) =>
    bundler.onLoad({ filter: /katex\.min\.css$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/,url\([^)]+\.(woff|ttf)\) format\(.+?\)/g, ""),
      loader: "css",
    })),
};

/** Bundles one entry point and returns its address relative to the page. */
async function bundle(entry, options = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outdir: join(SITE, "assets"),
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    target: "es2023",
    loader: { ".woff2": "file", ".svg": "copy" },
    plugins: [woff2Only],
    metafile: true,
    write: false,
    ...options,
  });
  for (const { path, contents } of outputFiles) files.set(relative(SITE, path), contents);
  const [path] = Object.entries(metafile.outputs).find(
    ([, output]) => (output.entryPoint ?? Object.keys(output.inputs)[0]) === entry,
  );
  return `assets/${basename(path)}`;
}

/** Copies an HTML file, with each ./ address in it bundled. */
async function page(name, options) {
  let text = readFileSync(join("src", name), "utf8");
  for (const [quoted, entry] of text.matchAll(/"\.\/([\w/.-]+)"/g)) {
    text = text.replace(quoted, `"${await bundle(`src/${entry}`, options)}"`);
  }
  files.set(name, text);
}

const texStyles = await bundle("node_modules/katex/dist/katex.min.css");
await page("index.html", { define: { TEX_STYLES: JSON.stringify(texStyles) } });
await page("docs.html");

for (const [name, contents] of [...files]) {
  if (/\.(html|js|css|svg)$/.test(name)) files.set(`${name}.gz`, gzipSync(contents, { level: 9 }));
}
// Replacing file by file keeps a running server whole while the page is rebuilt under it.
for (const [name, contents] of files) {
  const path = join(SITE, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, contents);
  renameSync(`${path}.part`, path);
}
for (const name of readdirSync(join(SITE, "assets"))) {
  if (!files.has(join("assets", name))) rmSync(join(SITE, "assets", name), { force: true });
}
console.log(`Built ${files.size} files in ${SITE}`);
