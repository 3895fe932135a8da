import { api } from "@/state/connection";
import { describePayer, harnessStates } from "@/state/harnessFacts";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Badge } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { ApiError, type Harness } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleArrowDown, CircleCheck, CircleDashed, CreditCard, Download } from "lucide-react";
import type { ReactNode } from "react";

const attention = { Icon: CircleAlert, colour: "text-needs-you" };
const looks = {
  ready: { Icon: CircleCheck, colour: "text-done" },
  installing: { Icon: CircleDashed, colour: "text-working" },
  logging_in: { Icon: CircleDashed, colour: "text-working" },
  needs_install: { Icon: CircleArrowDown, colour: "text-faint" },
  needs_node: attention,
  needs_login: attention,
  missing: attention,
};

/** What was found of a harness, who pays for it, and what it still lacks. */
export function HarnessCard({ harness, action }: { harness: Harness; action?: ReactNode }) {
  const { name, label, state, detail, fix, command, account, found, error } = harness;
  const install = useMutation({ mutationFn: () => api().installHarness(name) });
  const { Icon, colour } = looks[state];
  return (
    <div role="group" aria-label={label} className="space-y-1.5 card px-3.5 py-3">
      <div className="flex min-h-6 items-center gap-2">
        <Icon className={colour} />
        <p className="truncate font-semibold">{label}</p>
        {harness.custom && <Badge>Custom</Badge>}
        <p className={`flex-1 text-small whitespace-nowrap ${colour}`}>{harnessStates[state]}</p>
        {action}
        {state === "needs_install" && (
          <Button small icon={Download} disabled={install.isPending} onClick={() => install.mutate()}>
            {error ? "Install again" : "Install"}
          </Button>
        )}
      </div>
      <div className="space-y-1.5 pl-[22px] text-soft wrap-anywhere">
        <p role="status">{detail}</p>
        {found && !detail.includes(found) && (
          <p className="text-small text-faint">
            Found at <code>{found}</code>
          </p>
        )}
        {(account ?? state === "ready") && (
          <p className="flex gap-1.5">
            <CreditCard className="mt-[3px] text-faint" />
            {describePayer(harness)}
          </p>
        )}
        {/* The Install button is the fix for a harness that is not installed. */}
        {state !== "needs_install" && fix && <p className="text-ink">{fix}</p>}
        {state !== "needs_install" && command && <Copyable text={command} />}
        <Problem error={install.error ?? (state !== "installing" && error && new ApiError(error))} />
      </div>
    </div>
  );
}
