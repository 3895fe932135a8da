import { api } from "@/state/connection";
import { describePayer, describeState } from "@/state/harnessFacts";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Badge } from "@/ui/labels";
import { Problem } from "@/ui/Problem";
import { ApiError, type Capabilities, type Harness } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import {
  Check,
  ChevronRight,
  CircleAlert,
  CircleArrowDown,
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CreditCard,
  Download,
  LogIn,
  Minus,
} from "lucide-react";
import { useState, type ReactNode } from "react";
import { listCapabilities } from "./capabilities";

// Most people use one or two harnesses, so the absence of the others is not a warning.
const absent = { Icon: CircleMinus, colour: "text-faint" };
const underWay = { Icon: CircleDashed, colour: "text-working" };
const looks = {
  ready: { Icon: CircleCheck, colour: "text-done" },
  installing: underWay,
  logging_in: underWay,
  needs_install: { Icon: CircleArrowDown, colour: "text-faint" },
  needs_login: { Icon: CircleAlert, colour: "text-needs-you" },
  needs_node: absent,
  missing: absent,
};

interface HarnessRowProps {
  harness: Harness;
  /** It starts open, and leaves out the capabilities. */
  alone?: boolean;
  action?: ReactNode;
}

/** One line on a harness, which opens to show what was found, who pays, and what it still lacks. */
export function HarnessRow({ harness, alone = false, action }: HarnessRowProps) {
  const { name, label, state, capabilities, canLogIn, error } = harness;
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? (alone || error !== undefined || looks[state] === underWay);
  const prepare = useMutation({
    mutationFn: () => (state === "needs_install" ? api().installHarness(name) : api().logInHarness(name)),
    onMutate: () => setChosen(true),
  });
  const step = state === "needs_install" ? "Install" : state === "needs_login" && canLogIn && "Log in";
  const { Icon, colour } = looks[state];
  return (
    <div role="group" aria-label={label}>
      <div className="flex items-center gap-1.5 pr-2.5">
        <button
          type="button"
          aria-expanded={open}
          className="group flex h-10 min-w-0 flex-1 items-center gap-2 rounded-card pl-3.5 text-left"
          onClick={() => setChosen(!open)}
        >
          <Icon className={colour} />
          <span className="truncate font-medium">{label}</span>
          {harness.custom && <Badge>Custom</Badge>}
          {harness.untested && <Badge>Untested</Badge>}
          <span className={`text-small whitespace-nowrap ${colour}`}>{describeState(harness)}</span>
          <ChevronRight className={clsx("size-3 text-faint group-hover:text-ink", open && "rotate-90")} />
        </button>
        {action}
        {step && (
          <Button
            small
            look={step === "Install" && !open ? "quiet" : "plain"}
            icon={step === "Install" ? Download : LogIn}
            busy={prepare.isPending}
            onClick={() => prepare.mutate()}
          >
            {error ? `${step} again` : step}
          </Button>
        )}
      </div>
      {open && (
        <div className="space-y-1.5 pr-3.5 pb-3 pl-9 text-soft wrap-anywhere">
          <Findings harness={harness} />
          <Problem error={prepare.error ?? (looks[state] !== underWay && error && new ApiError(error))} />
          {capabilities && !alone && <CapabilityList capabilities={capabilities} />}
        </div>
      )}
    </div>
  );
}

function Findings({ harness }: { harness: Harness }) {
  const { state, detail, fix, command, account, found, untested } = harness;
  // The Install button is the fix for a harness that is not installed.
  const advise = state !== "needs_install";
  return (
    <>
      <p role="status">{detail}</p>
      {found && !detail.includes(found) && (
        <p className="text-small text-faint">
          Found at <code>{found}</code>
        </p>
      )}
      {!harness.builtin && !harness.terminal && (account ?? state === "ready") && (
        <p className="flex gap-1.5">
          <CreditCard className="mt-[3px] text-faint" />
          {describePayer(harness)}
        </p>
      )}
      {advise && fix && <p className="text-ink">{fix}</p>}
      {advise && command && <Copyable text={command} />}
      {untested && <p>This preset was written from its vendor’s docs and has never been run, so it may not work.</p>}
    </>
  );
}

function CapabilityList({ capabilities }: { capabilities: Capabilities }) {
  return (
    <ul
      aria-label="Capabilities"
      className="grid grid-cols-[repeat(auto-fill,minmax(180px,1fr))] gap-x-2 gap-y-0.5 pt-1 text-small"
    >
      {listCapabilities(capabilities).map(({ name, has }) => {
        const Icon = has ? Check : Minus;
        return (
          <li key={name} className={clsx("flex items-center gap-1.5", has ? "text-soft" : "text-faint line-through")}>
            <Icon role="img" aria-label={has ? "Yes" : "No"} className={clsx("size-3", has && "text-done")} />
            {name}
          </li>
        );
      })}
    </ul>
  );
}
