import { prefer, usePreferences } from "@/state/preferences";
import { useDoctor, useSettings } from "@/state/queries";
import { Copyable } from "@/ui/Copy";
import { Loading } from "@/ui/Empty";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Segments } from "@/ui/Segments";
import { LevelIcon } from "@/ui/StatusIcon";
import type { ReactNode } from "react";
import { themes } from "./names";

/** Its children are the sections that other features own. */
export function General({ children }: { children: ReactNode }) {
  return (
    <>
      <Section title="Theme" action={<ThemeSwitch />} />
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
