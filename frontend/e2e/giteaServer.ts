import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { repositoryTop } from "./programs";
import { expect } from "./ui";

const program = process.env.GITEA ?? join(repositoryTop, "build/cache/gitea/bin/gitea");

export type User = "owner" | "reviewer";

const settings = (dir: string, port: number) => `RUN_MODE = prod
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository.pull-request]
DELAY_CHECK_FOR_INACTIVE_DAYS = -1
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A real Gitea on loopback, in a scratch folder, with two users. */
export class GiteaServer {
  url = "";
  readonly tokens = { owner: "", reviewer: "" };
  private readonly dir = realpathSync(mkdtempSync(join(tmpdir(), "spinney-gitea-")));
  private readonly options = { cwd: this.dir, env: { HOME: this.dir, PATH: process.env.PATH } };
  private readonly flags = ["--work-path", this.dir, "--config", join(this.dir, "app.ini")];
  private process?: ChildProcess;

  async start(): Promise<void> {
    if (!existsSync(program)) throw new Error(`${program} is missing. Run "build/setup.sh gitea" first.`);
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    writeFileSync(join(this.dir, "app.ini"), settings(this.dir, port));
    this.process = spawn(program, [...this.flags, "web"], { ...this.options, stdio: ["ignore", "ignore", "inherit"] });
    const isUp = async () => (await fetch(`${this.url}/api/healthz`).catch(() => undefined))?.ok;
    await expect.poll(isUp, { intervals: [100], timeout: 90_000 }).toBe(true);

    const create = ["admin", "user", "create", "--admin", "--username=owner", "--email=owner@example.com"];
    execFileSync(program, [...this.flags, ...create, "--password=owner-password"], this.options);
    await this.makeToken("owner");
    const reviewer = { username: "reviewer", email: "reviewer@example.com", password: "reviewer-password" };
    await this.call("POST", "/admin/users", { ...reviewer, must_change_password: false });
    await this.makeToken("reviewer");
  }

  private async makeToken(user: User): Promise<void> {
    const headers = { Authorization: `Basic ${btoa(`${user}:${user}-password`)}` };
    const token = { name: "test", scopes: ["all"] };
    this.tokens[user] = (
      await this.send<{ sha1: string }>("POST", `/api/v1/users/${user}/tokens`, headers, token)
    ).sha1;
  }

  /** Calls its API, under /api/v1. */
  call<T>(method: string, path: string, body?: object, user: User = "owner"): Promise<T> {
    return this.send(method, `/api/v1${path}`, { Authorization: `token ${this.tokens[user]}` }, body);
  }

  async send<T>(method: string, path: string, headers: Record<string, string>, body?: object): Promise<T> {
    const response = await fetch(this.url + path, {
      method,
      headers: { "Content-Type": "application/json", ...headers },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return JSON.parse(text || "null") as T;
  }

  async stop(): Promise<void> {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
