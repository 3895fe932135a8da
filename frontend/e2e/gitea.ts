import { randomUUID } from "node:crypto";
import { FaultyProxy } from "./faultyProxy";
import { GiteaServer, type User } from "./giteaServer";
import type { Spinney } from "./spinney";
import { test as base } from "./sshd";
import { expect } from "./ui";

interface Pull {
  title: string;
  body: string;
  state: string;
  draft: boolean;
  merged: boolean;
  head: { ref: string; sha: string };
}

/** A repository on Gitea, which the owner and the reviewer may write to. */
export class Repository {
  readonly url: string;
  private runner?: Record<string, string>;

  /** The name is OWNER/NAME. */
  constructor(
    private readonly server: GiteaServer,
    readonly name: string,
  ) {
    this.url = `${server.url}/${name}`;
  }

  /** Calls Gitea's API, under this repository. */
  call<T>(method: string, path: string, body?: object, user?: User): Promise<T> {
    return this.server.call(method, `/repos/${this.name}${path}`, body, user);
  }

  pull(number = 1): Promise<Pull> {
    return this.call("GET", `/pulls/${number}`);
  }

  async setStatus(context: string, state: "pending" | "success" | "failure", description = "", number = 1) {
    await this.call("POST", `/statuses/${(await this.pull(number)).head.sha}`, { context, state, description });
  }

  async review(
    event: "APPROVED" | "REQUEST_CHANGES" | "COMMENT",
    body: string,
    comments: { path: string; new_position: number; body: string }[] = [],
    number = 1,
  ) {
    await this.call("POST", `/pulls/${number}/reviews`, { event, body, comments }, "reviewer");
  }

  /** The reviewer commits one file to a branch. */
  async commit(branch: string, path: string, text: string) {
    const old = await this.call<{ sha: string }>("GET", `/contents/${path}?ref=${branch}`).catch(() => undefined);
    const change = { branch, content: btoa(text), message: `Change ${path}`, sha: old?.sha };
    await this.call(old ? "PUT" : "POST", `/contents/${path}`, change, "reviewer");
  }

  /** Takes the next job of Gitea Actions as a runner would, and reports this log and result without running it. */
  async finishJob(passed: boolean, log: string[]) {
    const rpc = <T>(method: string, body: object) =>
      this.server.send<T>("POST", `/api/actions/runner.v1.RunnerService/${method}`, this.runner ?? {}, body);
    if (!this.runner) {
      const { token } = await this.call<{ token: string }>("POST", "/actions/runners/registration-token");
      const request = { name: "runner", token, labels: ["linux"] };
      const { runner } = await rpc<{ runner: { uuid: string; token: string } }>("Register", request);
      this.runner = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
    }
    let taskId: string | undefined;
    const take = async () => (taskId = (await rpc<{ task?: { id: string } }>("FetchTask", {})).task?.id);
    await expect.poll(take, { intervals: [100] }).toBeDefined();
    const time = new Date().toISOString();
    await rpc("UpdateLog", { taskId, index: 0, rows: log.map((content) => ({ time, content })), noMore: true });
    const result = passed ? "RESULT_SUCCESS" : "RESULT_FAILURE";
    await rpc("UpdateTask", { state: { id: taskId, result, startedAt: time, stoppedAt: time } });
  }
}

/** One test's part of the server. Its repositories are in an organisation of its own, so their names are free. */
export class Gitea {
  url: string;
  readonly proxy: FaultyProxy;
  /** The owner's. */
  readonly token: string;
  private organisation?: string;

  constructor(
    readonly server: GiteaServer,
    private readonly spinney: Spinney,
  ) {
    this.url = server.url;
    this.token = server.tokens.owner;
    this.proxy = new FaultyProxy(server.url);
  }

  /** Has Spinney reach it through `proxy`. Call it before `save` and `publish`. */
  async goThroughProxy(): Promise<void> {
    this.url = await this.proxy.start();
  }

  /** Names the forge in the settings, beside these others. Call it before the daemon starts. */
  save({ signedIn = true, settings = {} } = {}): void {
    if (signedIn) this.spinney.env.GITEA_TOKEN = this.token;
    const forges = { [this.url]: { kind: "gitea", tokenEnv: "GITEA_TOKEN" } };
    this.spinney.set({ forges, forgePollSeconds: 1, ...settings });
  }

  /** Puts one of the scratch folder's repositories on Gitea, as its remote "origin". */
  async publish(folder = "shop"): Promise<Repository> {
    this.organisation ??= await this.addOrganisation();
    await this.server.call("POST", `/orgs/${this.organisation}/repos`, { name: folder, default_branch: "main" });
    const repository = new Repository(this.server, `${this.organisation}/${folder}`);
    await repository.call("PUT", "/collaborators/reviewer", { permission: "write" });
    this.spinney.gitIn(folder, "remote", "add", "origin", `${this.url}/${repository.name}.git`);
    // Not through the proxy, which cannot answer while this process waits for git.
    this.git(folder, "push", `${repository.url}.git`, "main");
    this.spinney.gitIn(folder, "update-ref", "refs/remotes/origin/main", "main");
    // Gitea takes a push in after it has answered.
    await expect.poll(() => repository.call("GET", ""), { intervals: [100] }).toMatchObject({ empty: false });
    return repository;
  }

  /** Runs git as the owner. */
  git(folder: string, ...args: string[]): string {
    return this.spinney.gitIn(folder, "-c", `http.extraHeader=Authorization: token ${this.token}`, ...args);
  }

  private async addOrganisation(): Promise<string> {
    const taken = await this.server.call<unknown[]>("GET", "/orgs");
    const username = taken.length === 0 ? "team" : `team-${randomUUID().slice(0, 4)}`;
    await this.server.call("POST", "/orgs", { username });
    return username;
  }
}

/** Adds `gitea`, which is not in the settings until `gitea.save()`. A worker's tests share its server. */
export const test = base.extend<{ gitea: Gitea }, { giteaServer: GiteaServer }>({
  giteaServer: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find what a fixture needs
    async ({}, use) => {
      const server = new GiteaServer();
      try {
        await server.start();
        await use(server);
      } finally {
        await server.stop();
      }
    },
    { scope: "worker" },
  ],
  gitea: async ({ giteaServer, spinney }, use) => {
    const gitea = new Gitea(giteaServer, spinney);
    await use(gitea);
    gitea.proxy.stop();
  },
});
