import { href } from "@/state/route";
import { sandboxName } from "@/state/sandboxFacts";
import { Popover } from "@/ui/Popover";
import type { Sandbox } from "@sdk";
import clsx from "clsx";
import { ShieldCheck, ShieldOff } from "lucide-react";

/** What confines an agent. It takes colour only when there should be a sandbox and is none. */
export function Confinement({ sandbox, crowded }: { sandbox: Sandbox; crowded: boolean }) {
  const { detail, missing, fix } = sandbox;
  const name = sandboxName(sandbox);
  const Icon = name ? ShieldCheck : ShieldOff;
  const title = name ? `Confined by ${name}` : "No sandbox";
  const trigger = (
    <button
      type="button"
      aria-label={title}
      title={title}
      className={clsx(
        "flex h-6 flex-none items-center gap-1.5 rounded-md px-1.5 text-small whitespace-nowrap hover:bg-selected data-[state=open]:bg-selected",
        missing ? "text-needs-you" : "text-faint hover:text-ink",
      )}
    >
      <Icon className="size-3" />
      <span className={clsx(!missing && (crowded ? "@max-2xl:hidden" : "@max-lg:hidden"))}>{name ?? title}</span>
    </button>
  );
  return (
    <Popover label="Sandbox" trigger={trigger} align="end" className="w-[380px] space-y-1.5 px-3.5 py-3 wrap-anywhere">
      <p className="flex items-center gap-2 font-medium">
        <Icon className={name ? "text-done" : missing ? "text-needs-you" : "text-faint"} />
        {title}
      </p>
      <div className="space-y-1.5 pl-[22px]">
        <p className="text-soft">{detail}</p>
        {fix && <p>{fix}</p>}
        <a href={href({ screen: "settings", tab: "safety" })} className="link text-small text-soft">
          Sandbox settings
        </a>
      </div>
    </Popover>
  );
}
