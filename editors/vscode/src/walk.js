"use strict";

const vscode = require("vscode");

// showWalk marks the line at which the server's walk stands, and turns on the keys and buttons that move it.
function showWalk() {
  const mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.stackFrameHighlightBackground"),
    after: { margin: "0 0 0 2em", fontStyle: "italic", color: new vscode.ThemeColor("editorInfo.foreground") },
  });
  const isStep = (diagnostic) => diagnostic.source === "chanopt" && diagnostic.code === "step";
  function draw() {
    const walking = vscode.languages.getDiagnostics().some(([, diagnostics]) => diagnostics.some(isStep));
    vscode.commands.executeCommand("setContext", "chanopt.walking", walking);
    for (const editor of vscode.window.visibleTextEditors) {
      const steps = vscode.languages.getDiagnostics(editor.document.uri).filter(isStep);
      editor.setDecorations(
        mark,
        steps.map(({ range, message }) => ({ range: range.with(range.start, range.start), renderOptions: { after: { contentText: message } } })),
      );
    }
  }
  return [mark, vscode.languages.onDidChangeDiagnostics(draw), vscode.window.onDidChangeVisibleTextEditors(draw)];
}

// showStep opens a file for good. As a preview it could replace the model, whose closing ends the walk.
async function showStep(uri, selection) {
  await vscode.window.showTextDocument(uri, { selection, preview: false });
  return { success: true };
}

module.exports = { showWalk, showStep };
