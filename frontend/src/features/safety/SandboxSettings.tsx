import { updateSettings, useSandbox, useSettings, useUpdateSettings } from "@/state/queries";
import { sandboxName } from "@/state/sandboxFacts";
import { EditableRow } from "@/ui/EditableRow";
import { splitLines } from "@/ui/fieldText";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import type { Sandbox, Settings } from "@sdk";
import { ShieldCheck, ShieldOff } from "lucide-react";

const switches: Segment<Settings["sandbox"]>[] = [
  { value: "auto", label: "On" },
  { value: "off", label: "Off" },
];

export function SandboxSettings() {
  const { sandbox: setting, sandboxWritable } = useSettings().data ?? {};
  const machine = useSandbox();
  const { mutate: update, error } = useUpdateSettings();
  return (
    <Section title="Sandbox">
      <div className="divide-y card">
        <SettingRow
          name="Confine agents"
          detail="Limits where the built-in harness’s commands can write, and other harnesses set to Allow all or Read only. A change applies from an agent’s next turn."
          control={
            <Segments label="Sandbox" value={setting} segments={switches} onChange={(sandbox) => update({ sandbox })} />
          }
        />
        {machine.data && <ThisComputer sandbox={machine.data} off={setting === "off"} />}
        {sandboxWritable && (
          <EditableRow
            multiline
            name="More writable folders"
            detail="Such as a tool’s cache. Every confined agent may write there."
            summary={sandboxWritable.join(", ") || "None"}
            label="One folder on each line, absolute or starting with ~/"
            text={sandboxWritable.join("\n")}
            save={(text) => updateSettings({ sandboxWritable: splitLines(text) })}
          />
        )}
      </div>
      <Problem error={error ?? machine.error} />
    </Section>
  );
}

function ThisComputer({ sandbox, off }: { sandbox: Sandbox; off: boolean }) {
  const name = sandboxName(sandbox);
  return (
    <div role="status" className="flex gap-2 px-3.5 py-2.5">
      {name ? <ShieldCheck className="mt-[3px] text-done" /> : <ShieldOff className="mt-[3px] text-needs-you" />}
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">{name ? `This computer has ${name}` : "No sandbox"}</p>
        <p className="text-small text-soft">{sandbox.detail}</p>
        {!off && sandbox.fix && <p className="text-small">{sandbox.fix}</p>}
      </div>
    </div>
  );
}
