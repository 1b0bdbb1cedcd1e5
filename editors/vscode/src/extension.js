"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { program, includeDirs } = require("./program");
const { topologyPage } = require("./topology");
const { showWalk, showStep } = require("./walk");

let client;

const settings = () => vscode.workspace.getConfiguration("chanopt");
const workspace = () => vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
const serverSettings = () => ({ ...settings(), includeDirs: includeDirs(settings(), workspace()) });

async function activate(context) {
  const panels = new Map(); // by the model's path
  context.subscriptions.push(
    vscode.commands.registerTextEditorCommand("chanopt.showTopology", (editor) => showTopology(panels, editor.document)),
    vscode.commands.registerCommand("chanopt.verifyAll", verifyAll),
    ...showWalk(),
    // Any saved file may be included by a model that is drawn.
    vscode.workspace.onDidSaveTextDocument(() => panels.forEach((view) => view.draw())),
  );
  const { command, cwd } = program(settings(), workspace(), __dirname);
  client = new LanguageClient(
    "chanopt",
    "chanopt",
    { command, args: ["lsp"], options: { cwd } },
    {
      documentSelector: [{ language: "promela", scheme: "file" }, { language: "promela", scheme: "untitled" }],
      initializationOptions: serverSettings,
      middleware: {
        async executeCommand(name, args, next) {
          if (name === "chanopt.verify") {
            // A preview closes at the next click on a file, and its verification ends with it.
            await vscode.commands.executeCommand("workbench.action.keepEditor");
          }
          return next(name, args);
        },
        workspace: { didChangeConfiguration: () => client.sendNotification("workspace/didChangeConfiguration", { settings: { chanopt: serverSettings() } }) },
        window: { showDocument: ({ uri, selection }) => showStep(client.protocol2CodeConverter.asUri(uri), client.protocol2CodeConverter.asRange(selection)) },
      },
      synchronize: {
        configurationSection: "chanopt",
        fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{pml,prom,promela,h}"),
      },
    },
  );
  try {
    await client.start();
  } catch (error) {
    // With a button, the message stays until it is read.
    vscode.window
      .showErrorMessage(`chanopt did not start (${error.message ?? error}). Put it on the PATH, or set chanopt.path.`, "Open Settings")
      .then((chosen) => chosen && vscode.commands.executeCommand("workbench.action.openSettings", "chanopt.path"));
  }
}

function verifyAll() {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri && vscode.commands.executeCommand("chanopt.verify", { uri: client.code2ProtocolConverter.asUri(uri) });
}

function showTopology(panels, document) {
  if (document.isUntitled) {
    vscode.window.showInformationMessage("Save the model to see its topology.");
    return;
  }
  const path = document.uri.fsPath;
  if (!panels.has(path)) {
    panels.set(path, topologyView(path, () => panels.delete(path)));
  }
  panels.get(path).reveal();
  panels.get(path).draw();
}

function topologyView(path, onClose) {
  const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  const panel = vscode.window.createWebviewPanel("chanopt.topology", `Topology: ${vscode.workspace.asRelativePath(path)}`, beside, {});
  let latest = 0; // only the drawing that was asked for last is shown, and none once the panel is closed
  panel.onDidDispose(() => {
    latest++;
    onClose();
  });
  return {
    reveal: () => panel.reveal(undefined, true),
    async draw() {
      const mine = ++latest;
      const page = await topologyPage(path, settings(), workspace());
      if (mine === latest) {
        panel.webview.html = page;
      }
    },
  };
}

module.exports = { activate, deactivate: () => (client?.isRunning() ? client.stop() : undefined) };
