import { showToast } from "@/ui/toasts";
import { asApiError, type Agent, type OpenInIde } from "@sdk";
import { runCommand } from "./commands";
import { api } from "./connection";

/** Opens an agent's checkout, at a file if one is named. A toast tells how it went. */
export function openInIde(agent: Agent, at: OpenInIde = {}): void {
  api()
    .openInIde(agent.id, { root: at.root, path: at.path, line: at.line, ide: at.ide })
    .then(
      ({ label }) => showToast({ level: "done", title: `Opened in ${label}` }),
      (thrown: unknown) => {
        const { message, output } = asApiError(thrown);
        const action = message.includes("Settings")
          ? { label: "Settings", run: () => runCommand("settings") }
          : undefined;
        showToast({
          level: "error",
          title: "Could not open the IDE",
          lines: output ? [message, output] : [message],
          action,
        });
      },
    );
}
