import { newAgentKeys } from "@/state/bridge";
import { prefer, usePreferences, type ThemeChoice } from "@/state/preferences";
import { useDoctor, useSettings } from "@/state/queries";
import { Copyable } from "@/ui/Copy";
import { Loading } from "@/ui/Empty";
import { modifierName } from "@/ui/keys";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments, type Segment } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import { Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";

/** Its children are the sections that other features own. */
export function General({ children }: { children: ReactNode }) {
  return (
    <>
      <Section title="Theme" action={<ThemeSwitch />} />
      {children}
      <Doctor />
      <SettingsFile />
      <Shortcuts />
    </>
  );
}

const themes: Segment<ThemeChoice>[] = [
  { value: "system", label: "System", Icon: Monitor },
  { value: "light", label: "Light", Icon: Sun },
  { value: "dark", label: "Dark", Icon: Moon },
];

function ThemeSwitch() {
  const theme = usePreferences((preferences) => preferences.theme);
  return <Segments label="Theme" value={theme} segments={themes} onChange={(theme) => prefer({ theme })} />;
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
                <p className="text-soft">{detail}</p>
                {fix && <p>{fix}</p>}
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
        It holds what you choose on these pages, and also sets custom harnesses, how many agents work at once, and
        cleanup. Spinney reads it when you save.
      </p>
      <Problem error={error} />
      {data && <Copyable text={data.path} label="Copy path" />}
    </Section>
  );
}

const shortcuts = [
  ["New agent", newAgentKeys()],
  ["Previous agent", `${modifierName} [`],
  ["Next agent", `${modifierName} ]`],
  ["Steer the running turn", `${modifierName} Enter`],
  ["Next mode", `${modifierName} .`],
  ["Settings", `${modifierName} ,`],
];

function Shortcuts() {
  return (
    <Section title="Keyboard">
      <dl className="divide-y card">
        {shortcuts.map(([action, keys]) => (
          <div key={action} className="flex justify-between px-3.5 py-2">
            <dt>{action}</dt>
            <dd className="text-small/5 text-faint">{keys}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
