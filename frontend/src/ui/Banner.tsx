import { Problem } from "./Problem";
import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface BannerProps {
  label: string;
  icon: LucideIcon;
  title: ReactNode;
  /** Nothing is wrong, and nothing is asked of the user. */
  calm?: boolean;
  actions?: ReactNode;
  error?: unknown;
  children: ReactNode;
}

/** A state of the agent, above its composer, with the ways on from it. */
export function Banner({ label, icon: Icon, title, calm, actions, error, children }: BannerProps) {
  return (
    <section
      aria-label={label}
      className={clsx("@container flex gap-2 card p-3 pl-3.5", !calm && "border-needs-you/40!")}
    >
      <Icon className={clsx("mt-[3px]", calm ? "text-faint" : "text-needs-you")} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2.5">
        <div className="min-w-0 flex-[999_1_260px] space-y-0.5">
          <h2 aria-live="polite" className="font-semibold">
            {title}
          </h2>
          <div className="space-y-2 text-soft wrap-anywhere">{children}</div>
        </div>
        {actions && (
          <div className="flex flex-auto flex-wrap justify-end gap-1.5 @max-xs:*:h-6 @max-xs:*:px-1.5 @max-xs:*:text-small">
            {actions}
          </div>
        )}
        <div className="w-full empty:hidden">
          <Problem error={error} />
        </div>
      </div>
    </section>
  );
}
