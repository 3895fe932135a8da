import { joinWords, parseNumber, splitWords } from "@/ui/fieldText";
import type { HostSpec, KubernetesSpec } from "@sdk";

/** A host as it is typed. */
export interface HostForm {
  kind: "ssh" | "kubernetes";
  address: string;
  home: string;
  context: string;
  namespace: string;
  image: string;
  cpu: string;
  memory: string;
  storage: string;
  storageClass: string;
  runtimeClassName: string;
  idleMinutes: string;
  limitEgress: boolean;
  egress: string;
}

export function formOf({ ssh, sshArgs = [], home = "", kubernetes }: HostSpec = {}): HostForm {
  const { context = "", namespace = "", image = "", storage = "", storageClass = "", ...rest } = kubernetes ?? {};
  return {
    kind: kubernetes ? "kubernetes" : "ssh",
    address: ssh ? joinWords([...sshArgs, ssh]) : "",
    home,
    context,
    namespace,
    image,
    storage,
    storageClass,
    cpu: rest.resources?.requests?.cpu ?? "",
    memory: rest.resources?.limits?.memory ?? "",
    runtimeClassName: rest.runtimeClassName ?? "",
    idleMinutes: rest.idleMinutes?.toString() ?? "",
    limitEgress: rest.egress !== undefined,
    egress: rest.egress?.cidrs?.join(", ") ?? "",
  };
}

const optional = (text: string) => text.trim() || undefined;

/** What the form has no field for stays as it was. */
export function specOf(form: HostForm, before: KubernetesSpec = {}): HostSpec {
  if (form.kind === "ssh") return { ...readSsh(form.address), home: optional(form.home) };
  const requests = withEntry(before.resources?.requests, "cpu", form.cpu);
  const limits = withEntry(before.resources?.limits, "memory", form.memory);
  const cidrs = form.egress.split(/[\s,]+/).filter(Boolean);
  const kubernetes = {
    ...before,
    context: optional(form.context),
    namespace: optional(form.namespace),
    image: optional(form.image),
    resources: (requests ?? limits) && { requests, limits },
    storage: optional(form.storage),
    storageClass: optional(form.storageClass),
    runtimeClassName: optional(form.runtimeClassName),
    idleMinutes: form.idleMinutes.trim() ? parseNumber(form.idleMinutes) : undefined,
    egress: form.limitEgress ? { ...before.egress, cidrs } : undefined,
  };
  return { kubernetes };
}

function withEntry(entries: Record<string, string> = {}, key: string, text: string) {
  const kept = Object.entries({ ...entries, [key]: text.trim() }).filter(([, value]) => value);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

/** One of ssh's options, after any that take no value, whose value is the next word. */
const wantsValue = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/;

/** Takes a destination, one with a port, or the whole command that a provider's console offers to copy. */
export function readSsh(text: string): Pick<HostSpec, "ssh" | "sshArgs"> {
  const words = splitWords(text.replace(/^\s*(\$\s+)?ssh\s+/, ""));
  const [options, destinations]: [string[], string[]] = [[], []];
  let isValue = false;
  for (const word of words) {
    (isValue || word.startsWith("-") ? options : destinations).push(word);
    isValue = !isValue && wantsValue.test(word);
  }
  const [destination] = destinations;
  if (isValue) throw new Error(`The option ${options.at(-1) ?? ""} needs a value.`);
  if (!destination || destinations.length > 1)
    throw new Error("Type one machine, such as me@box.example.org, with any options that ssh needs.");
  const [, machine, port] = /^([^:]+):(\d+)$/.exec(destination) ?? [];
  if (port) options.push("-p", port);
  return { ssh: machine ?? destination, sshArgs: options.length > 0 ? options : undefined };
}

/** A name for someone who types none: the machine's own, unless that is taken or is a number. */
export function suggestName({ kind, address }: HostForm, taken: string[]): string {
  const machine = /(?:^|@|\/\/)([A-Za-z][\w-]*)[^@/]*$/.exec(destinationIn(address))?.[1];
  const base = kind === "kubernetes" ? "cluster" : (machine ?? "box");
  const unusable = [...taken, "local", "home", "worktree"];
  let name = base;
  for (let count = 2; unusable.includes(name); count++) name = `${base}-${count}`;
  return name;
}

function destinationIn(address: string): string {
  try {
    return readSsh(address).ssh ?? "";
  } catch {
    return ""; // it is still being typed
  }
}
