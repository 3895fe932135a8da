import { Cleanup } from "@/features/cleanup/Cleanup";
import { DiskUse } from "@/features/cleanup/DiskUse";
import { IdeSettings } from "@/features/files/IdeSettings";
import { Forges } from "@/features/forges/Forges";
import { CustomHarnesses } from "@/features/harnesses/CustomHarnesses";
import { Harnesses } from "@/features/harnesses/Harnesses";
import { Hosts } from "@/features/hosts/Hosts";
import { NotificationSettings } from "@/features/notifications/NotificationSettings";
import { Providers } from "@/features/providers/Providers";
import { Rules } from "@/features/safety/Rules";
import { SandboxSettings } from "@/features/safety/SandboxSettings";
import { Defaults } from "@/features/settings/Defaults";
import { General } from "@/features/settings/General";
import { Limits } from "@/features/settings/Limits";
import { tabLabels } from "@/features/settings/names";
import { Parallel } from "@/features/settings/Parallel";
import { Definitions } from "@/features/subagents/Definitions";
import { Workspaces } from "@/features/workspaces/Workspaces";
import { href, settingsTabs, type SettingsTab } from "@/state/route";
import { Page } from "@/ui/Page";
import type { ReactNode } from "react";

const sections: Record<SettingsTab, ReactNode> = {
  general: (
    <General>
      <NotificationSettings />
      <IdeSettings />
      <Workspaces />
    </General>
  ),
  harnesses: (
    <>
      <Defaults />
      <Providers />
      <Harnesses />
      <CustomHarnesses />
    </>
  ),
  hosts: <Hosts />,
  forges: <Forges />,
  parallel: (
    <>
      <Parallel />
      <Definitions />
    </>
  ),
  limits: <Limits />,
  safety: (
    <>
      <SandboxSettings />
      <Rules />
    </>
  ),
  storage: (
    <>
      <Cleanup />
      <DiskUse />
    </>
  ),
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
          {tabLabels[tab]}
        </a>
      ))}
    </nav>
  );
  return (
    <Page title="Settings" header={links} view={current}>
      {sections[current]}
    </Page>
  );
}
