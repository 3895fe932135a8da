import { builtinHarness } from "@/state/harnessFacts";
import { refreshHarnesses, useHarness, useHarnesses } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Harness } from "@sdk";
import { RefreshCw } from "lucide-react";
import { BuiltinCard } from "./BuiltinCard";
import { HarnessRow } from "./HarnessRow";

/** With `offerBuiltin`, Spinney's own harness has a card above the list, in place of a line in it. */
export function Harnesses({ offerBuiltin }: { offerBuiltin?: boolean }) {
  const { data = [], error, isPending } = useHarnesses();
  const offered = offerBuiltin ? data.find(({ builtin }) => builtin) : undefined;
  const listed = data
    .filter((harness) => !harness.scripted && harness !== offered)
    .sort((a, b) => Number(b.builtin ?? false) - Number(a.builtin ?? false));
  return (
    <Section title="Harnesses" action={<CheckAgain />}>
      <Problem error={error} />
      {isPending && <Loading label="Looking for harnesses" />}
      {offered && <BuiltinCard harness={offered} />}
      <div className="divide-y card empty:hidden">
        {listed.map((harness) => (
          <HarnessRow key={harness.name} harness={harness} />
        ))}
      </div>
    </Section>
  );
}

/** What it takes to make a harness ready. While no harness is, it also offers the built-in one. */
export function HarnessSetup({ harness }: { harness: Harness }) {
  const builtin = useHarness(builtinHarness);
  const anyReady = useHarnesses().data?.some(
    ({ state, scripted, terminal }) => state === "ready" && !scripted && !terminal,
  );
  if (harness.builtin) return <BuiltinCard harness={harness} />;
  return (
    <>
      <div className="card">
        <HarnessRow key={harness.name} alone harness={harness} action={<CheckAgain />} />
      </div>
      {builtin && !anyReady && <BuiltinCard harness={builtin} />}
    </>
  );
}

function CheckAgain() {
  const { isFetching } = useHarnesses();
  return (
    <Button small look="quiet" icon={RefreshCw} disabled={isFetching} onClick={() => void refreshHarnesses()}>
      {isFetching ? "Checking…" : "Check again"}
    </Button>
  );
}
