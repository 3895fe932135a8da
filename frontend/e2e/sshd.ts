import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { findProgram, spinneyProgram } from "./programs";
import type { Spinney } from "./spinney";
import { test as base } from "./ui";

/**
 * Another machine: a real sshd, whose account has its own home folder and the same few programs as the daemon.
 * ssh starts it as its proxy, so it has no port, and works while the test waits for a command.
 */
export class SshHost {
  readonly dir: string;
  /** Spinney's folder there. */
  readonly home: string;
  readonly env: Record<string, string>;
  /** Its entry under hosts in the settings. */
  readonly spec: { ssh: string; sshArgs: string[] };

  constructor(
    private readonly spinney: Spinney,
    readonly name = "box",
  ) {
    const dir = (this.dir = join(spinney.dir, `host-${name}`));
    this.home = join(dir, "user/.spinney");
    this.env = { ...spinney.env, HOME: join(dir, "user"), SPINNEY_HOME: this.home };
    this.spec = { ssh: name, sshArgs: ["-F", join(dir, "ssh_config")] };
    if (!spinney.exists("bin/ssh")) spinney.addPrograms("ssh");
    if (userInfo().uid === 0) mkdirSync("/run/sshd", { recursive: true }); // sshd wants it when it runs as root
    // The program is in place already, which saves the upload.
    mkdirSync(join(this.home, "bin"), { recursive: true });
    symlinkSync(spinneyProgram, join(this.home, "bin/spinney"));
    this.write("authorized_keys", this.newKey("client_key"));
    this.write("known_hosts", `${name} ${this.newKey("host_key")}`);
    this.writeConfig();
  }

  private writeConfig(): void {
    const { dir } = this;
    const sshd = existsSync("/usr/sbin/sshd") ? "/usr/sbin/sshd" : findProgram("sshd");
    const variables = Object.entries(this.env).map(([name, value]) => `'${name}=${value}'`);
    this.write(
      "enter",
      `exec /usr/bin/env -i ${variables.join(" ")} /bin/sh -c 'cd; eval "$0"' "$SSH_ORIGINAL_COMMAND"`,
    );
    this.write(
      "proxy",
      `echo $PPID >>'${dir}/clients'
      while [ -e '${dir}/stalled' ]; do sleep 0.1; done
      [ -e '${dir}/cut' ] || exec ${sshd} -i -f '${dir}/sshd_config' -E '${dir}/sshd.log'`,
    );
    // HOME is set so that the account's shell reads none of the real user's files.
    this.write(
      "sshd_config",
      `HostKey "${dir}/host_key"
      AuthorizedKeysFile "${dir}/authorized_keys"
      ForceCommand exec /bin/sh '${dir}/enter'
      SetEnv "HOME=${dir}"
      PidFile none
      UsePAM no
      StrictModes no
      PermitUserRC no
      PasswordAuthentication no
      KbdInteractiveAuthentication no
      LoginGraceTime 0`,
    );
    this.write(
      "ssh_config",
      `ProxyCommand /bin/sh '${dir}/proxy'
      User ${userInfo().username}
      IdentityFile "${dir}/client_key"
      IdentitiesOnly yes
      IdentityAgent none
      UserKnownHostsFile "${dir}/known_hosts"
      GlobalKnownHostsFile /dev/null
      KexAlgorithms curve25519-sha256`,
    );
  }

  /** Relative paths count from the host's scratch folder. */
  write(path: string, text: string, mode = 0o600): void {
    this.spinney.write(join(this.dir, path), `${text}\n`, mode);
  }

  private newKey(file: string, passphrase = ""): string {
    const path = join(this.dir, file);
    rmSync(path, { force: true });
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-C", "test", "-N", passphrase, "-f", path]);
    return readFileSync(`${path}.pub`, "utf8");
  }

  /** Writes it into the settings, and keeps the rest of them. */
  save(): void {
    const settings = JSON.parse(this.spinney.read("home/settings.json")) as { hosts?: object };
    this.spinney.writeSettings({ ...settings, hosts: { ...settings.hosts, [this.name]: this.spec } });
  }

  /** From now on, ssh asks about the host's fingerprint, and then for the key's passphrase. */
  makeSshAsk(passphrase: string): void {
    this.write("known_hosts", "");
    this.write("authorized_keys", this.newKey("client_key", passphrase));
  }

  /** Ends the links, and refuses new ones until `mend`. The daemon there keeps running. */
  cut(): void {
    this.write("cut", "");
    this.drop();
  }

  /** Ends the links, and takes new ones. */
  drop(): void {
    const clients = join(this.dir, "clients");
    for (const pid of existsSync(clients) ? readFileSync(clients, "utf8").trim().split("\n") : []) {
      // The ID of one that has ended may be another program's by now.
      const { stdout } = spawnSync("ps", ["-ww", "-o", "args=", "-p", pid], { encoding: "utf8" });
      if (stdout.includes(join(this.dir, "ssh_config"))) spawnSync("/bin/sh", ["-c", `kill ${pid}`]);
    }
  }

  /** New links get no answer until `mend`. */
  stall(): void {
    this.write("stalled", "");
  }

  mend(): void {
    for (const fault of ["cut", "stalled"]) rmSync(join(this.dir, fault), { force: true });
  }

  /** The daemon that links to it stops first, so that nothing starts this one again. */
  stop(): void {
    for (const env of [this.spinney.env, this.env]) spawnSync(spinneyProgram, ["daemon", "stop"], { env });
  }
}

/** Adds `box`, a host that is not in the settings until `box.save()`. */
export const test = base.extend<{ box: SshHost }>({
  box: async ({ spinney }, use) => {
    const box = new SshHost(spinney);
    await use(box);
    box.stop();
  },
});
