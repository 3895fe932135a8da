import { useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { joinWords } from "@/ui/fieldText";
import { Section, SettingRow } from "@/ui/Page";
import type { HarnessSetting } from "@sdk";
import { Plus } from "lucide-react";
import { useState } from "react";
import { HarnessDialog } from "./HarnessDialog";

export function CustomHarnesses() {
  const defined = useSettings().data?.harnesses ?? [];
  const [editing, setEditing] = useState<HarnessSetting | "new">();
  const add = (
    <Button small icon={Plus} onClick={() => setEditing("new")}>
      Add a harness
    </Button>
  );
  return (
    <Section title="Your own programs" action={add}>
      {defined.length === 0 && (
        <p className="text-soft">
          Any agent that speaks ACP can be a harness, and so can any program that runs in a terminal.
        </p>
      )}
      <div className="divide-y card empty:hidden">
        {defined.map((harness) => (
          <SettingRow
            key={harness.name}
            name={`${harness.name} (${harness.terminal ? "terminal" : "ACP"})`}
            detail={<code>{joinWords(harness.command) || harness.variables.join(", ")}</code>}
            control={
              <Button small onClick={() => setEditing(harness)}>
                Change
              </Button>
            }
          />
        ))}
      </div>
      {editing && (
        <HarnessDialog
          harness={editing === "new" ? undefined : editing}
          taken={defined.map(({ name }) => name)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
