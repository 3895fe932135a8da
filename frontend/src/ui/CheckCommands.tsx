import type { CheckCommand } from "@sdk";
import { count } from "./format";
import { Badge } from "./labels";

interface Listed extends CheckCommand {
  change?: string;
  before?: CheckCommand;
}

/** Checks by name, each with the whole of its command, for the user to read before they run. */
export function CheckCommands({ label, checks }: { label: string; checks: Listed[] }) {
  return (
    <ul
      aria-label={label}
      className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)_auto] gap-x-3 gap-y-1.5 rounded-md border bg-inset px-2.5 py-2"
    >
      {checks.map((check) => (
        <li key={check.name} className="col-span-full grid grid-cols-subgrid items-baseline wrap-anywhere">
          <span className="font-medium">{check.name}</span>
          <span className="text-small">
            {check.before && check.before.command !== check.command && (
              <del className="block text-faint">
                <Command {...check.before} />
              </del>
            )}
            {check.change === "Removed" ? (
              <del className="text-faint">
                <Command {...check} />
              </del>
            ) : (
              <Command {...check} />
            )}
          </span>
          {check.change && (
            <span className="flex justify-end">
              <Badge>{check.change}</Badge>
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}

function Command({ command, timeoutMinutes }: CheckCommand) {
  return (
    <>
      <code className="whitespace-pre-wrap">{command}</code>
      {timeoutMinutes && <span className="text-faint"> within {count(timeoutMinutes, "minute")}</span>}
    </>
  );
}
