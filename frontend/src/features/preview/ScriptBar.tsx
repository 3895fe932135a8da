import { useConnection } from "@/state/connection";
import { Button, IconButton } from "@/ui/Button";
import { Picker } from "@/ui/Picker";
import { rootName } from "@/ui/roots";
import { StatusIcon } from "@/ui/StatusIcon";
import type { Agent, RunScript } from "@sdk";
import { Play, ScrollText, Square } from "lucide-react";
import type { PreviewAction } from "./feature";
import { describeRun, isRunning, scriptId } from "./scripts";

interface ScriptBarProps {
  agent: Agent;
  scripts: RunScript[];
  script: RunScript;
  /** Absent while the log is all that there is to show. */
  logOpen?: boolean;
  busy: boolean;
  onChoose: (id: string) => void;
  act: (action: PreviewAction) => void;
}

export function ScriptBar({ agent, scripts, script, logOpen, busy, onChoose, act }: ScriptBarProps) {
  const severalRoots = scripts.some(({ root }) => root !== script.root);
  const nameOf = ({ root, name }: RunScript) => (severalRoots ? `${rootName(root, agent.checkouts)}: ${name}` : name);
  const online = useConnection(({ status }) => status === "online");
  const { text, look } = online ? describeRun(script.run) : { text: "Unknown" };
  const running = isRunning(script);
  return (
    <div className="flex h-10 flex-none items-center gap-1.5 border-b px-2">
      <Picker
        name="Script"
        value={scriptId(script)}
        choices={scripts.map((each) => ({
          value: scriptId(each),
          label: nameOf(each),
          detail: `${each.run ? `${describeRun(each.run).text} · ` : ""}${each.command.slice(0, 200)}`,
        }))}
        onChange={onChoose}
      />
      <p role="status" className="flex min-w-16 flex-1 items-center gap-1.5 text-small text-soft">
        {look && (
          <span aria-hidden>
            <StatusIcon status={look} />
          </span>
        )}
        <span className="truncate" title={text}>
          {text}
        </span>
      </p>
      {logOpen !== undefined && (
        <IconButton icon={ScrollText} label="Log" aria-pressed={logOpen} onClick={() => act("toggle-script-log")} />
      )}
      {running && !script.removed && (
        <Button small busy={busy} onClick={() => act("run-script")}>
          Restart
        </Button>
      )}
      {(running || script.approved) && (
        <Button
          small
          data-main
          look={running ? "plain" : "primary"}
          icon={running ? Square : Play}
          busy={busy}
          onClick={() => act(running ? "stop-script" : "run-script")}
        >
          {running ? <span className="@max-sm:sr-only">Stop</span> : "Start"}
        </Button>
      )}
    </div>
  );
}
