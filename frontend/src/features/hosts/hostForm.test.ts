import { expect, test } from "vitest";
import { formOf, readSsh, specOf, suggestName } from "./hostForm";

test("an address is read as people paste it", () => {
  expect(readSsh(" me@box ")).toEqual({ ssh: "me@box" });
  expect(readSsh("me@box:2222")).toEqual({ ssh: "me@box", sshArgs: ["-p", "2222"] });
  expect(readSsh("ssh://me@box:2222")).toEqual({ ssh: "ssh://me@box:2222" });
  expect(readSsh("me@fe80::1")).toEqual({ ssh: "me@fe80::1" });
  expect(readSsh('$ ssh -i "my key.pem" -4p 22 me@box -oA=b -C')).toEqual({
    ssh: "me@box",
    sshArgs: ["-i", "my key.pem", "-4p", "22", "-oA=b", "-C"],
  });
  expect(() => readSsh("me@box uptime")).toThrow("Type one machine");
  expect(() => readSsh("me@box -p")).toThrow("-p needs a value");
});

test("a cluster keeps what the form has no field for", () => {
  const kubernetes = {
    imagePullSecrets: ["registry"],
    resources: { requests: { cpu: "1", memory: "1Gi" }, limits: { memory: "4Gi" } },
    egress: { cidrs: ["10.0.0.0/8"], ports: [443] },
    idleMinutes: 0,
  };
  expect(specOf(formOf({ kubernetes }), kubernetes)).toEqual({ kubernetes });
  const changed = specOf({ ...formOf({ kubernetes }), cpu: "", memory: " ", limitEgress: false }, kubernetes);
  expect(changed.kubernetes).toEqual({
    imagePullSecrets: ["registry"],
    resources: { requests: { memory: "1Gi" } },
    idleMinutes: 0,
  });
});

test("a name is suggested that is free", () => {
  const named = (address: string, ...taken: string[]) => suggestName({ ...formOf(), address }, taken);
  expect(named("me@build.example.org")).toBe("build");
  expect(named("-p 22 me@10.0.0.7", "box")).toBe("box-2");
  expect(named("home")).toBe("home-2");
  expect(named('"unclosed')).toBe("box");
});
