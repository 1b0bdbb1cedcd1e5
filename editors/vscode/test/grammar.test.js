"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

test("the grammar gives each piece its scope", async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("../syntaxes/promela.tmLanguage.json"),
  });
  const grammar = await registry.loadGrammar("source.promela");
  for (const [line, piece, scope] of [
    ["active proctype relay() {", "relay", "entity.name.function"],
    ["#define N 3", "N", "entity.name.function.preprocessor"],
    ["end_wait: do", "end_wait", "entity.name.label"],
    [":: q[i]!ack -> break", "!", "keyword.operator.channel"],
    ["a != b", "!", "keyword.operator"],
    ["skip /* if */", "if", "comment.block"],
    ['printf("od")', "od", "string.quoted.double"],
    ["ltl safe { a U b }", "U", "keyword.control.temporal"],
    ["byte U", "U", "source"],
    ["c_code { if (x) { y; } do_it(); } chan c", "if", "meta.embedded.c"],
    ["c_code { if (x) { y; } do_it(); } chan c", "chan", "storage.type"],
  ]) {
    const token = grammar.tokenizeLine(line, null).tokens.find((t) => t.endIndex > line.indexOf(piece));
    assert.equal(token.scopes.at(-1), `${scope}.promela`, `${piece} in ${line}`);
  }
});
