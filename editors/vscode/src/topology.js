"use strict";

const { execFile } = require("node:child_process");
const fs = require("node:fs/promises");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");
const { program, inputFlags } = require("./program");

const timeout = 60_000;

// topologyPage returns a web page with the topology of a saved model, or with the reason why there is none.
async function topologyPage(model, settings, workspace) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "chanopt-"));
  const picture = path.join(folder, "topology.svg");
  const { command, cwd } = program(settings, workspace, __dirname);
  try {
    await promisify(execFile)(command, ["topology", ...inputFlags(settings, workspace), "--graph", picture, model], { cwd, timeout, maxBuffer: 1 << 26 });
    // As an image, the picture can run nothing, whatever names the model has.
    return page(`<img alt="The processes and their channels" src="data:image/svg+xml;base64,${await fs.readFile(picture, "base64")}">`);
  } catch (error) {
    return page(`<pre>${escape(error.stderr || error.message)}</pre>`);
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

const page = (body) => `<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>img { max-width: 100%; background: white; }</style>
${body}`;

module.exports = { topologyPage };
