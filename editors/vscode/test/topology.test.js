"use strict";

const assert = require("node:assert");
const { spawnSync } = require("node:child_process");
const path = require("node:path");
const test = require("node:test");
const { topologyPage } = require("../src/topology");

const settings = { path: "chanopt", defines: ["N=3"], undefines: [], includeDirs: [] };
const skip = spawnSync("chanopt", ["--version"]).error && !process.env.CHANOPT_REQUIRE_TOOLS && "chanopt is not on the PATH";

test("the page holds the picture", { skip }, async () => {
  const page = await topologyPage(path.join(__dirname, "../../../testdata/models/families/pipeline.pml"), settings);
  const [, picture] = page.match(/base64,([^"]+)/) ?? assert.fail(page);
  assert.match(Buffer.from(picture, "base64").toString(), /<svg/);
});

test("a failure is shown as text", async () => {
  const page = await topologyPage("m.pml", { ...settings, path: "<no such program>" });
  assert.match(page, /<pre>.*&#60;no such program&#62;/);
});
