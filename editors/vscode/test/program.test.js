"use strict";

const assert = require("node:assert");
const { posix, win32 } = require("node:path");
const test = require("node:test");
const { program, inputFlags } = require("../src/program");

const workspace = "c:\\Users\\Zoë\\my models";
const home = "c:\\extension";

test("the program is found from any form of Windows path, and a bare name never in the workspace", () => {
  for (const [path, command] of [
    ["chanopt", "chanopt"],
    ["", "chanopt"],
    ['"C:\\Program Files\\chanopt\\chanopt.exe"', "C:\\Program Files\\chanopt\\chanopt.exe"],
    ["D:/tools/chanopt.exe", "D:\\tools\\chanopt.exe"],
    [".\\bin\\chanopt.exe", `${workspace}\\bin\\chanopt.exe`],
    ["\\\\server\\share\\chanopt.exe", "\\\\server\\share\\chanopt.exe"],
  ]) {
    assert.deepStrictEqual(program({ path }, workspace, home, win32), { command, cwd: home });
  }
  assert.strictEqual(program({ path: "./chanopt" }, "/models", "/extension", posix).command, "/models/chanopt");
});

test("included folders are whole paths", () => {
  const settings = { defines: ["N=3"], undefines: [], includeDirs: ["..\\lib", '"D:\\a, b"', "\\shared"], explicitSemicolons: true };
  assert.deepStrictEqual(inputFlags(settings, workspace, win32), [
    "--define=N=3",
    "--include=c:\\Users\\Zoë\\lib",
    "--include=D:\\a, b",
    "--include=c:\\shared",
    "--explicit-semicolons",
  ]);
});
