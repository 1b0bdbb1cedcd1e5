"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const test = require("node:test");
const { build } = require("../build");

test("each package in the bundle has its licence beside it", (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "chanopt-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  build(folder);
  const [bundle, licences] = ["extension.js", "licences.txt"].map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  const packages = new Set([...bundle.matchAll(/^\/\/ .*node_modules\/([^/]+)\//gm)].map((match) => match[1]));
  assert.ok(packages.has("vscode-languageclient"));
  for (const name of packages) {
    assert.match(licences, new RegExp(`^==== ${name} [^]*?Permission (is hereby granted|to use)`, "m"));
  }
  assert.match(fs.readFileSync(path.join(__dirname, "../.vscodeignore"), "utf8"), /^!dist\/licences.txt\r?$/m);
});
