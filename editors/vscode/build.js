// Fills dist/ with the bundled client and the generated grammars and snippets.

const fs = require("node:fs");
const path = require("node:path");

const dist = path.join(__dirname, "dist");
fs.rmSync(dist, { recursive: true, force: true });
fs.cpSync(path.join(__dirname, "..", "..", "generated", "editors", "vscode"), dist, { recursive: true });
require("esbuild").buildSync({
  entryPoints: [path.join(__dirname, "extension.js")],
  outdir: dist,
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
