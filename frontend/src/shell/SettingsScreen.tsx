import { Cleanup } from "@/features/cleanup/Cleanup";
import { DiskUse } from "@/features/cleanup/DiskUse";
import { Harnesses } from "@/features/harnesses/Harnesses";
import { Providers } from "@/features/providers/Providers";
import { Rules } from "@/features/safety/Rules";
import { SandboxSettings } from "@/features/safety/SandboxSettings";
import { Defaults } from "@/features/settings/Defaults";
import { General } from "@/features/settings/General";
import { Limits } from "@/features/settings/Limits";
import { Workspaces } from "@/features/workspaces/Workspaces";
import { href, settingsTabs, type SettingsTab } from "@/state/route";
import { Page } from "@/ui/Page";
import type { ReactNode } from "react";

const tabs: Record<SettingsTab, { label: string; sections: ReactNode }> = {
  general: {
    label: "General",
    sections: (
      <General>
        <Workspaces />
        <Cleanup />
        <DiskUse />
      </General>
    ),
  },
  harnesses: {
    label: "Harnesses",
    sections: (
      <>
        <Defaults />
        <Providers />
        <Harnesses />
      </>
    ),
  },
  limits: { label: "Limits", sections: <Limits /> },
  safety: {
    label: "Safety",
    sections: (
      <>
        <SandboxSettings />
        <Rules />
      </>
    ),
  },
};

export function SettingsScreen({ tab: current = "general" }: { tab?: SettingsTab }) {
  const links = (
    <nav aria-label="Parts of the settings" className="ml-4 flex h-full gap-5">
      {settingsTabs.map((tab) => (
        <a
          key={tab}
          href={href({ screen: "settings", tab })}
          aria-current={tab === current ? "page" : undefined}
          draggable={false}
          className="-mb-px flex items-center border-y-2 border-transparent px-0.5 text-soft hover:text-ink aria-[current]:border-b-accent aria-[current]:text-ink"
        >
          {tabs[tab].label}
        </a>
      ))}
    </nav>
  );
  return (
    <Page title="Settings" header={links} view={current}>
      {tabs[current].sections}
    </Page>
  );
}
