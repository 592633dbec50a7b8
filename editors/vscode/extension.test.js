// Runs the grammars on VS Code's own tokenizer, and the client against a stand-in for VS Code's API.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { contributes } = require("./package.json");

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async (scope) => require(path.join(__dirname, contributes.grammars.find((g) => g.scopeName === scope).path)),
});

async function assertScopes(scope, text, wanted) {
  const grammar = await registry.loadGrammar(scope);
  const found = {};
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    for (const token of tokens) {
      found[line.slice(token.startIndex, token.endIndex).trim()] = token.scopes.at(-1);
    }
  }
  assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((word) => [word, found[word]])), wanted);
}

test("source is coloured", () =>
  assertScopes(
    "source.bos",
    `#define SIG 2 // two
     static-var turned;
     AimWeapon2(h) { SET-SIGNAL-MASK SIG; turn a to y-axis <-9.5> speed get HEALTH;
       __asm { top: PUSH_CONST 0x1F ; one } if (a != "b") call-script Walk(); }`,
    {
      "#define": "keyword.control.directive.bos",
      "// two": "comment.line.double-slash.bos",
      "static-var": "storage.type.bos",
      "turned;": "source.bos",
      AimWeapon2: "support.function.callin.bos",
      "SET-SIGNAL-MASK": "keyword.other.command.bos",
      speed: "keyword.other.bos",
      "y-axis": "constant.language.axis.bos",
      "<-9.5>": "constant.numeric.angle.bos",
      HEALTH: "support.constant.bos",
      PUSH_CONST: "keyword.other.mnemonic.coba",
      "; one": "comment.line.semicolon.coba",
      if: "keyword.control.bos",
      "!=": "keyword.operator.bos",
      '"b"': "string.quoted.double.bos",
      Walk: "entity.name.function.bos",
    },
  ));

test("listings are coloured", () =>
  assertScopes("source.coba", ".script Create\nagain: TURN_NOW base, y-axis ; now", {
    ".script": "keyword.control.directive.coba",
    Create: "entity.name.function.coba",
    "again:": "entity.name.label.coba",
    TURN_NOW: "keyword.other.mnemonic.coba",
    "; now": "comment.line.coba",
  }));

function load(isTrusted, command = ["py", "-m", "cobkit"]) {
  const seen = { servers: [], commands: {}, started: [] };
  const settings = { command, includeFolders: ["C:\\Stock Headers"] };
  const recorder = class {
    constructor(...args) {
      this.args = args;
    }
  };
  const standIns = {
    vscode: {
      Task: recorder,
      ProcessExecution: recorder,
      TaskGroup: { Build: "build", Test: "test" },
      tasks: { registerTaskProvider: (_, provider) => (seen.provider = provider), executeTask: (task) => seen.started.push(task) },
      commands: { registerCommand: (name, action) => (seen.commands[name] = action) },
      window: { activeTextEditor: { document: { uri: { fsPath: "/game/tank.bos" }, isDirty: false, save: async () => false } } },
      workspace: {
        isTrusted,
        workspaceFolders: ["game"],
        getWorkspaceFolder: () => "game",
        getConfiguration: () => ({ get: (name) => settings[name] }),
        onDidGrantWorkspaceTrust() {},
        onDidChangeConfiguration() {},
      },
    },
    "vscode-languageclient/node": {
      LanguageClient: class extends recorder {
        start() {
          seen.servers.push(this.args[2]);
        }
      },
    },
  };
  const module = { exports: {} };
  const run = eval(Module.wrap(fs.readFileSync(path.join(__dirname, "extension.js"), "utf8")));
  run(module.exports, (name) => standIns[name] ?? require(name), module);
  return module.exports.activate({ subscriptions: [] }).then(() => seen);
}

test("the server and the tasks use the configured command", async () => {
  const { servers, provider } = await load(true);
  assert.deepEqual([servers[0].command, ...servers[0].args], ["py", "-m", "cobkit", "lsp", "-I", "C:\\Stock Headers"]);
  const build = provider.provideTasks().find((task) => task.group === "build");
  assert.deepEqual(build.args[4].args, ["py", ["-m", "cobkit", "build", "-I", "C:\\Stock Headers"], undefined]);
  const check = provider.provideTasks().find((task) => task.group === "test");
  assert.deepEqual(check.args[4].args[1], ["-m", "cobkit", "test", "-I", "C:\\Stock Headers"]);
  assert.equal(build.args[5], `$${contributes.problemMatchers[0].name}`);
});

test("keys build the open script and show it in the viewer", async () => {
  const { commands, started } = await load(true);
  await commands["cobkit.build"]();
  await commands["cobkit.view"]();
  const words = started.map((task) => task.args[4].args[1].slice(2, 4));
  assert.deepEqual(words, [["build", "/game/tank.bos"], ["view", "/game/tank.bos"]]);
});

test("a standalone folder in the home folder is found", async (context) => {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "home-"));
  const program = path.join(home, "cobkit", process.platform === "win32" ? "cobkit.exe" : "cobkit");
  fs.mkdirSync(path.dirname(program));
  fs.writeFileSync(program, "");
  const before = process.env.PATH;
  context.mock.method(os, "homedir", () => home);
  context.after(() => {
    process.env.PATH = before;
    fs.rmSync(home, { recursive: true });
  });
  process.env.PATH = ".";
  assert.equal((await load(true, ["cobkit"])).servers[0].command, program);
});

test("nothing starts in an untrusted workspace", async () => assert.deepEqual((await load(false)).servers, []));
