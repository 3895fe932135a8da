import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/Copy";
import { Empty } from "@/ui/Empty";
import { keysLabel } from "@/ui/keys";
import { shortenPath } from "@/ui/roots";
import { LevelIcon } from "@/ui/StatusIcon";
import { Warnings } from "@/ui/Warnings";
import type { Agent, RunScript } from "@sdk";
import { ExternalLink, Globe, Play } from "lucide-react";

const example = `{
  "run": {
    "dev": "npm run dev -- --port $SPINNEY_PORT"
  }
}`;

export function NoScripts({ warnings, onRetry }: { warnings: string[]; onRetry: () => void }) {
  return (
    <Empty
      icon={Globe}
      title={warnings.length > 0 ? "The run scripts cannot be read" : "See the agent’s work running"}
      action={
        <div className="w-[26rem] max-w-full space-y-3">
          <Warnings warnings={warnings} />
          <div className="rounded-lg border bg-inset text-left">
            <div className="flex items-center justify-between border-b py-1 pr-1 pl-3">
              <code className="text-small text-soft">.spinney/project.json</code>
              <CopyButton text={`${example}\n`} label="Copy the example" />
            </div>
            <pre className="px-3 py-2 text-small whitespace-pre-wrap wrap-anywhere">{example}</pre>
          </div>
          <Button data-main onClick={onRetry}>
            Look again
          </Button>
        </div>
      }
    >
      {warnings.length > 0
        ? "Correct the file, as in this example."
        : "Add a run script to the project. Each agent runs it on a port of its own, and its page shows here."}
    </Empty>
  );
}

export function NotStarted({ agent, script }: { agent: Agent; script: RunScript }) {
  return (
    <Empty
      icon={Play}
      title="Ready to start"
      action={
        <div className="space-y-1.5">
          <pre className="command-box text-left">{script.command}</pre>
          <p className="text-small text-faint wrap-anywhere">
            From <code>{shortenPath(script.source, agent.checkouts)}</code>
          </p>
        </div>
      }
    >
      Press Start or {keysLabel("Mod+Shift+D")} to run it in this agent’s checkout.
    </Empty>
  );
}

export function NotFramed({ reason, onOpen }: { reason: string; onOpen: () => void }) {
  return (
    <Empty
      icon={ExternalLink}
      title="This page opens in your browser"
      action={
        <Button look="primary" icon={ExternalLink} onClick={onOpen}>
          Open in browser
        </Button>
      }
    >
      {reason}
    </Empty>
  );
}

/** About an address that the script named or was given, but that none of its own processes has open. */
export function OtherProgram({ url, onShow }: { url: string; onShow?: () => void }) {
  return (
    <div className="flex flex-wrap items-start gap-2 rounded-lg bg-needs-you-wash px-3 py-2">
      <LevelIcon level="warning" className="mt-[3px]" />
      <p className="min-w-0 flex-1 basis-48">
        A program that this script did not start has {new URL(url).host}.
        {onShow && " Unless that is the script’s container, it is not this agent’s page."}
      </p>
      {onShow && (
        <Button small onClick={onShow}>
          Show it anyway
        </Button>
      )}
    </div>
  );
}
