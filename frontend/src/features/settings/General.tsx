import { runCommand } from "@/state/commands";
import { prefer, usePreferences } from "@/state/preferences";
import { updateSettings, useDoctor, useSettings } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { EditableRow } from "@/ui/EditableRow";
import { Loading } from "@/ui/Empty";
import { joinWords, splitWords } from "@/ui/fieldText";
import { Message } from "@/ui/Message";
import { Section, SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import type { ReactNode } from "react";
import { themes } from "./names";

/** Its children are the sections that other features own. */
export function General({ children }: { children: ReactNode }) {
  return (
    <>
      <Section title="Window">
        <div className="divide-y card">
          <SettingRow name="Theme" control={<ThemeSwitch />} />
          <SettingRow
            name="Keyboard"
            detail="The palette reaches every action, and many have keys of their own."
            control={
              <Button small onClick={() => runCommand("shortcuts")}>
                Show the shortcuts
              </Button>
            }
          />
          <ShellRow />
        </div>
      </Section>
      {children}
      <Doctor />
      <SettingsFile />
    </>
  );
}

function ThemeSwitch() {
  const theme = usePreferences((preferences) => preferences.theme);
  return <Segments label="Theme" value={theme} segments={themes} onChange={(theme) => prefer({ theme })} />;
}

function ShellRow() {
  const shell = useSettings().data?.terminalShell;
  if (!shell) return null;
  return (
    <EditableRow
      name="Terminal shell"
      detail="What a new terminal runs."
      summary={joinWords(shell) || "Your login shell"}
      label="Program and arguments. Leave it empty for your login shell."
      text={joinWords(shell)}
      save={(text) => updateSettings({ terminalShell: splitWords(text) })}
    />
  );
}

function Doctor() {
  const { data, error, isPending } = useDoctor();
  return (
    <Section title="Doctor">
      <Problem error={error} />
      {isPending && <Loading label="Checking this computer" />}
      {data && (
        <ul className="divide-y card">
          {data.findings.map(({ name, level, detail, fix }) => (
            <li key={name} className="flex gap-2.5 px-3.5 py-2">
              <LevelIcon level={level === "info" ? "done" : level} className="mt-[3px]" />
              <span className="w-24 flex-none font-medium">{name}</span>
              <div className="min-w-0 wrap-anywhere">
                <p className="text-soft">
                  <Message text={detail} />
                </p>
                {fix && (
                  <p>
                    <Message text={fix} />
                  </p>
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function SettingsFile() {
  const { data, error } = useSettings();
  return (
    <Section title="Settings file">
      <p className="text-soft">
        It holds what you choose on these pages, but for the theme. You can edit it too: Spinney reads it when you save,
        and keeps your comments.
      </p>
      <Problem error={error} />
      {data && <Copyable text={data.path} label="Copy path" />}
    </Section>
  );
}
