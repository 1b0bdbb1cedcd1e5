"use strict";

// The rules of paths are a parameter, so that those of Windows can be tested anywhere.
const hostPaths = require("node:path");

// Explorer's "Copy as path" puts quotes round a path.
const unquoted = (text) => text.trim().replace(/^"(.*)"$/, "$1");

// program says how to start chanopt. A relative path is one in the workspace, and a bare name one on the PATH.
// Windows looks in the current folder first, so there that is the extension's own, and never a model's.
function program(settings, workspace, home, paths = hostPaths) {
  const given = unquoted(settings.path) || "chanopt";
  const base = workspace ?? home;
  return { command: paths.basename(given) === given ? given : paths.resolve(base, given), cwd: paths.sep === "/" ? base : home };
}

// includeDirs returns whole paths, which mean the same in any current folder.
const includeDirs = (settings, workspace, paths = hostPaths) =>
  settings.includeDirs.map((dir) => paths.resolve(workspace ?? "", unquoted(dir)));

// inputFlags say how to read a model.
const inputFlags = (settings, workspace, paths = hostPaths) => [
  ...settings.defines.map((macro) => `--define=${macro}`),
  ...settings.undefines.map((macro) => `--undefine=${macro}`),
  ...includeDirs(settings, workspace, paths).map((dir) => `--include=${dir}`),
  ...(settings.explicitSemicolons ? ["--explicit-semicolons"] : []),
];

module.exports = { program, includeDirs, inputFlags };
