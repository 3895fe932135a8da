import { bridge } from "@/state/bridge";
import { useConnection } from "@/state/connection";
import { reconnectNow } from "@/state/sync";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Empty } from "@/ui/Empty";
import { KeyRound, Trees, Unplug } from "lucide-react";

/** The desktop window starts a stopped daemon by itself. */
export function offlineAdvice(): string {
  return bridge() ? "" : "If it was stopped, run “spinney daemon start”.";
}

/** Fills the page until there is something from the daemon to show. */
export function NotConnected() {
  const { status, problem } = useConnection();
  return (
    <main className="h-full">
      {status === "signed-out" && (
        <Empty icon={KeyRound} title="Open Spinney from your terminal" action={<Copyable text="spinney open" />}>
          {problem ?? "This browser is not signed in. This command opens a private link that works once."}
        </Empty>
      )}
      {status === "offline" && (
        <Empty icon={Unplug} title="The daemon is unreachable" action={<Button onClick={reconnectNow}>Try now</Button>}>
          {problem ?? `Spinney keeps trying to reconnect. ${offlineAdvice()}`}
        </Empty>
      )}
      {status === "connecting" && <Empty icon={Trees} title="Starting Spinney…" />}
    </main>
  );
}
