import type { RunScript, ScriptRun, Status } from "@sdk";

export function scriptId({ root, name }: RunScript): string {
  return JSON.stringify([root, name]);
}

export function isRunning({ run }: RunScript): boolean {
  return run !== undefined && run.state !== "exited" && run.state !== "stopped";
}

/** The one that the user chose, or else the one that has most to show. */
export function shownScript(scripts: RunScript[], chosen: string | undefined): RunScript | undefined {
  return (
    scripts.find((script) => scriptId(script) === chosen) ??
    scripts.find(({ run }) => run?.state === "serving") ??
    scripts.find(isRunning) ??
    scripts.find(({ run }) => run) ??
    scripts[0]
  );
}

/** A run's state in words, and the agent's status whose icon it borrows. */
export function describeRun(run: ScriptRun | undefined): { text: string; look?: Status } {
  switch (run?.state) {
    case undefined:
      return { text: "Not started" };
    case "starting":
      return { text: `Starting on port ${run.port}`, look: "starting" };
    case "serving":
      return { text: "Serving", look: "done" };
    case "running":
      return { text: "Running, with no page", look: "working" };
    case "stopped":
      return { text: "Stopped", look: "stopped" };
    case "exited":
      return { text: `Exited with code ${run.exitCode}`, look: run.exitCode === 0 ? "stopped" : "failed" };
  }
}
