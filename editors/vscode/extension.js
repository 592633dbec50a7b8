// Starts `cobkit lsp` and offers cobkit's commands as tasks.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const TASKS = { build: vscode.TaskGroup.Build, lint: undefined, verify: undefined, test: vscode.TaskGroup.Test };
const READS_SOURCES = ["build", "compile", "diff", "init", "lint", "lsp", "simulate", "test", "verify"];

let client;

function commandLine(command, args = []) {
  const settings = vscode.workspace.getConfiguration("cobkit");
  const [program, ...first] = settings.get("command");
  const folders = READS_SOURCES.includes(command) ? settings.get("includeFolders") : [];
  return { program, args: [...first, command, ...args, ...folders.flatMap((folder) => ["-I", folder])] };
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

function task(definition, scope) {
  const { program, args } = commandLine(definition.command, definition.args);
  const execution = new vscode.ProcessExecution(program, args);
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

async function activate(context) {
  context.subscriptions.push(
    vscode.tasks.registerTaskProvider("cobkit", taskProvider),
    vscode.commands.registerCommand("cobkit.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cobkit") && restart()),
  );
  await restart();
}

module.exports = { activate, deactivate: stop };
