// Starts `cobkit lsp` and offers cobkit's commands as tasks.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const TASKS = { build: vscode.TaskGroup.Build, check: undefined, lint: undefined, verify: undefined, test: vscode.TaskGroup.Test };
const READS_SOURCES = ["build", "check", "compile", "diff", "init", "lint", "lsp", "simulate", "test", "verify", "view"];

let client;

// Looks on the PATH, and then where people unpack the standalone folder. A game's folder is never among these.
function findProgram() {
  const name = process.platform === "win32" ? "cobkit.exe" : "cobkit";
  const { PATH = "", LOCALAPPDATA, ProgramFiles } = process.env;
  const parents = [os.homedir(), LOCALAPPDATA && path.join(LOCALAPPDATA, "Programs"), ProgramFiles].filter(Boolean);
  const folders = [...PATH.split(path.delimiter), ...parents.map((parent) => path.join(parent, "cobkit"))];
  const files = folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
  return files.find((file) => fs.existsSync(file) && fs.statSync(file).isFile()) ?? "cobkit";
}

function commandLine(command, args = []) {
  const settings = vscode.workspace.getConfiguration("cobkit");
  const [program, ...first] = settings.get("command");
  const folders = READS_SOURCES.includes(command) ? settings.get("includeFolders") : [];
  return {
    program: program === "cobkit" ? findProgram() : program,
    args: [...first, command, ...args, ...folders.flatMap((folder) => ["-I", folder])],
  };
}

async function stop() {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.stop();
  }
}

async function restart() {
  await stop();
  if (!vscode.workspace.isTrusted) {
    return;
  }
  const { program, args } = commandLine("lsp");
  const documentSelector = ["bos", "coba"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  // Windows and `python -m` both look in the working folder first, so it must not be the game's.
  const server = { command: program, args, options: { cwd: os.homedir() } };
  client = new LanguageClient("cobkit", "cobkit", server, { documentSelector });
  try {
    await client.start();
  } catch (error) {
    vscode.window.showErrorMessage(
      `Cannot start '${program}': ${error.message ?? error}. See the cobkit output, and check the setting cobkit.command.`,
    );
  }
}

function task(definition, scope, options) {
  const { program, args } = commandLine(definition.command, definition.args);
  const execution = new vscode.ProcessExecution(program, args, options);
  const made = new vscode.Task(definition, scope, definition.command, "cobkit", execution, "$cobkit");
  made.group = TASKS[definition.command];
  return made;
}

const taskProvider = {
  provideTasks: () =>
    (vscode.workspace.workspaceFolders ?? []).flatMap((folder) =>
      Object.keys(TASKS).map((command) => task({ type: "cobkit", command }, folder)),
    ),
  resolveTask: ({ definition, scope }) => task(definition, scope),
};

// A task keeps its output on screen, and its terminal can end the viewer.
async function runOnOpenFile(command) {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || !vscode.workspace.isTrusted || (document.isDirty && !(await document.save()))) {
    return;
  }
  const file = vscode.window.activeTextEditor.document.uri;
  // A header has no binary of its own, so the folder around it is built.
  const target = /\.bos$/i.test(file.fsPath) ? file.fsPath : path.dirname(file.fsPath);
  const scope = vscode.workspace.getWorkspaceFolder(file) ?? vscode.TaskScope.Workspace;
  await vscode.tasks.executeTask(task({ type: "cobkit", command, args: [target] }, scope, { cwd: os.homedir() }));
}

async function activate(context) {
  context.subscriptions.push(
    vscode.tasks.registerTaskProvider("cobkit", taskProvider),
    vscode.commands.registerCommand("cobkit.restart", restart),
    vscode.commands.registerCommand("cobkit.build", () => runOnOpenFile("build")),
    vscode.commands.registerCommand("cobkit.view", () => runOnOpenFile("view")),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cobkit") && restart()),
  );
  await restart();
}

module.exports = { activate, deactivate: stop };
