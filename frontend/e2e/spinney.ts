import type { Agent, Daemon } from "@sdk";
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { findProgram, scriptedAgentProgram, spinneyProgram } from "./programs";

const scriptedSettings = {
  defaultHarness: "script",
  harnesses: { script: { command: [scriptedAgentProgram] } },
};

/** A real daemon and a repository in a scratch folder. It sees none of the user's logins, settings or programs. */
export class Spinney {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "spinney-ui-")));
  readonly repo = join(this.dir, "shop");
  readonly env: Record<string, string> = {
    HOME: join(this.dir, "user"),
    SPINNEY_HOME: join(this.dir, "home"),
    PATH: join(this.dir, "bin"),
    TMPDIR: this.dir,
    GIT_CONFIG_NOSYSTEM: "1",
    SPINNEY_KEYRING: "off",
  };

  constructor() {
    this.write("user/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    this.writeSettings();
    mkdirSync(join(this.dir, "bin"));
    this.addPrograms("git", "sh", "chmod", "seq", "sleep");
    this.addRepository("shop", {
      "README.md": "# Shop\n",
      "price.go": "package shop\n\nconst price = 10\n",
      "notes.txt": "These notes\nare long enough\nto be followed\nthrough a rename.\n",
    });
  }

  addPrograms(...names: string[]): void {
    for (const name of names) symlinkSync(findProgram(name), join(this.dir, "bin", name));
  }

  /** Relative paths count from the scratch folder. */
  write(path: string, text: string, mode = 0o644): void {
    mkdirSync(dirname(resolve(this.dir, path)), { recursive: true });
    writeFileSync(resolve(this.dir, path), text, { mode });
  }

  read(path: string): string {
    return readFileSync(resolve(this.dir, path), "utf8");
  }

  /** Changes some settings, and keeps the scripted harness. */
  set(settings: object): void {
    this.writeSettings({ ...scriptedSettings, ...settings });
  }

  writeSettings(settings: object = scriptedSettings): void {
    this.write("home/settings.json", JSON.stringify(settings));
  }

  exists(path: string): boolean {
    return existsSync(resolve(this.dir, path));
  }

  /** Makes a repository beside the first, with one commit, and returns its folder. */
  addRepository(name: string, files: Record<string, string> = { "README.md": `# ${name}\n` }): string {
    for (const [path, text] of Object.entries(files)) this.write(join(name, path), text);
    this.gitIn(name, "init");
    this.gitIn(name, "add", ".");
    this.gitIn(name, "commit", "-m", `Start the ${name}`);
    return join(this.dir, name);
  }

  /** A checkout's branch, commit, staging and every file's mode and bytes, ignored files included. */
  state(folder: string) {
    const top = resolve(this.dir, folder);
    const paths = this.gitIn(folder, "ls-files", "-z", "--cached", "--others").split("\0");
    const present = paths.filter((path) => path && existsSync(join(top, path)));
    const describe = (file: string) => `${statSync(file).mode.toString(8)} ${readFileSync(file, "latin1")}`;
    return {
      branch: this.gitIn(folder, "branch", "--show-current"),
      head: this.gitIn(folder, "rev-parse", "HEAD"),
      index: this.gitIn(folder, "ls-files", "--stage"),
      status: this.gitIn(folder, "--no-optional-locks", "status", "--porcelain"),
      files: Object.fromEntries(present.map((path) => [path, describe(join(top, path))])),
    };
  }

  git(...args: string[]): string {
    return this.gitIn(this.repo, ...args);
  }

  gitIn(folder: string, ...args: string[]): string {
    return execFileSync("git", args, {
      cwd: resolve(this.dir, folder),
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trimEnd();
  }

  cli(...args: string[]): string {
    return execFileSync(spinneyProgram, args, {
      cwd: this.repo,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  /** Starts an agent in a worktree. Each step is a line for the scripted agent; the first is the default title. */
  start(steps: string[], permissions = "auto", title = ""): Agent {
    const flags = ["--json", "--trust", "--worktree", "--detach", `--permissions=${permissions}`, `--title=${title}`];
    return JSON.parse(this.cli("run", ...flags, "--", steps.join("\n"))) as Agent;
  }

  /** Runs an agent's first turn to its end, in worktrees of these folders. */
  run(title: string, steps: string[], roots = ["shop"]): Agent {
    const workspace = roots.map((root) => `--workspace=${join(this.dir, root)}`);
    const flags = [
      "--json",
      "--trust",
      "--worktree",
      "--detach",
      "--permissions=auto",
      `--title=${title}`,
      ...workspace,
    ];
    const { id } = JSON.parse(this.cli("run", ...flags, "--", steps.join("\n"))) as Agent;
    this.cli("wait", id);
    return this.agent(id);
  }

  agent(id: string): Agent {
    return JSON.parse(this.cli("show", "--json", id)) as Agent;
  }

  /** A step that holds an agent until `open` is called with the same name. */
  gate(name: string): string {
    return `wait ${join(this.dir, "gates", name)}`;
  }

  open(name: string): void {
    this.write(join("gates", name), "");
  }

  loginLink(agent?: Agent): string {
    return (JSON.parse(this.cli("open", "--print", "--json", ...(agent ? [agent.id] : []))) as { url: string }).url;
  }

  daemon(): Daemon {
    return JSON.parse(this.cli("daemon", "status", "--json")) as Daemon;
  }

  remove(): void {
    spawnSync(spinneyProgram, ["daemon", "stop"], { env: this.env });
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
