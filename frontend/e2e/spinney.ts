import type { Agent, Daemon } from "@sdk";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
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
  };

  constructor() {
    this.write("user/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n");
    this.writeSettings();
    mkdirSync(join(this.dir, "bin"));
    this.addPrograms("git", "sh", "chmod", "seq", "sleep");
    this.write("shop/README.md", "# Shop\n");
    this.write("shop/price.go", "package shop\n\nconst price = 10\n");
    this.write("shop/notes.txt", "These notes\nare long enough\nto be followed\nthrough a rename.\n");
    this.git("init");
    this.git("add", ".");
    this.git("commit", "-m", "Start the shop");
  }

  addPrograms(...names: string[]): void {
    for (const name of names) symlinkSync(findProgram(name), join(this.dir, "bin", name));
  }

  /** Paths count from the scratch folder. */
  write(path: string, text: string, mode = 0o644): void {
    mkdirSync(dirname(join(this.dir, path)), { recursive: true });
    writeFileSync(join(this.dir, path), text, { mode });
  }

  read(path: string): string {
    return readFileSync(join(this.dir, path), "utf8");
  }

  writeSettings(settings: object = scriptedSettings): void {
    this.write("home/settings.json", JSON.stringify(settings));
  }

  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.repo, env: this.env, encoding: "utf8" }).trimEnd();
  }

  cli(...args: string[]): string {
    return execFileSync(spinneyProgram, args, {
      cwd: this.repo,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  }

  /** Starts an agent in a worktree. Each step is a line for the scripted agent; the first becomes the title. */
  start(steps: string[], permissions = "auto"): Agent {
    const flags = ["--json", "--trust", "--worktree", "--detach", `--permissions=${permissions}`];
    return JSON.parse(this.cli("run", ...flags, "--", steps.join("\n"))) as Agent;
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
