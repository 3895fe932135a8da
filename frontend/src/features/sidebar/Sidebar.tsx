import { newAgentKeys } from "@/state/bridge";
import { href, useRoute } from "@/state/route";

import { History, Plus, Settings, Trees, type LucideIcon } from "lucide-react";
import { AgentList } from "./AgentList";

export function Sidebar() {
  const route = useRoute();
  return (
    <>
      <div className="flex h-[42px] flex-none items-center gap-2 px-4 pt-0.5 text-prose font-semibold">
        <Trees className="size-4 text-accent" />
        Spinney
      </div>
      <a
        href={href({ screen: "new" })}
        draggable={false}
        className="mx-2 flex h-[30px] flex-none items-center gap-2 rounded-md border bg-raised px-2 font-medium hover:border-line-strong"
      >
        <Plus />
        New agent
        <kbd aria-hidden className="ml-auto font-sans text-tiny font-normal text-faint">
          {newAgentKeys()}
        </kbd>
      </a>
      <AgentList openId={route.screen === "agent" ? route.id : undefined} />
      <nav aria-label="Screens" className="flex-none space-y-px p-2">
        <ScreenLink screen="activity" icon={History} label="Activity and undo" />
        <ScreenLink screen="settings" icon={Settings} label="Settings" />
      </nav>
    </>
  );
}

function ScreenLink({
  screen,
  icon: Icon,
  label,
}: {
  screen: "activity" | "settings";
  icon: LucideIcon;
  label: string;
}) {
  const current = useRoute().screen === screen;
  return (
    <a
      href={href({ screen })}
      aria-current={current ? "page" : undefined}
      draggable={false}
      className="flex h-[30px] items-center gap-2 rounded-md px-2 text-soft hover:bg-hover aria-[current]:bg-selected aria-[current]:text-ink"
    >
      <Icon />
      {label}
    </a>
  );
}
