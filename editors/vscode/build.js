"use strict";

// Bundles the extension, with the licence of each package that goes into it.

const fs = require("node:fs");
const path = require("node:path");
const esbuild = require("esbuild");

function licenceOf(folder) {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, "package.json")));
  const files = fs.readdirSync(folder).filter((file) => /licen[cs]e|^copying|notice/i.test(file));
  if (files.length === 0) {
    throw new Error(`${name} has no licence file`);
  }
  return [`==== ${name} ${version} ====`, ...files.map((file) => fs.readFileSync(path.join(folder, file), "utf8"))].join("\n\n");
}

function build(into) {
  const { metafile } = esbuild.buildSync({
    absWorkingDir: __dirname,
    entryPoints: ["src/extension.js"],
    outfile: path.join(into, "extension.js"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
    metafile: true,
  });
  // esbuild writes slashes on every system.
  const packages = new Set(Object.keys(metafile.inputs).flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  fs.writeFileSync(path.join(into, "licences.txt"), [...packages].sort().map((folder) => licenceOf(path.join(__dirname, folder))).join("\n\n"));
}

if (require.main === module) {
  build(path.join(__dirname, "dist"));
}

module.exports = { build };
