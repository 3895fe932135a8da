import { refreshHarnesses, useHarnesses } from "@/state/queries";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { RefreshCw } from "lucide-react";
import { HarnessCard } from "./HarnessCard";

export function Harnesses() {
  const { data, error, isPending } = useHarnesses();
  return (
    <Section title="Harnesses" action={<CheckAgain />}>
      <Problem error={error} />
      {isPending && <Loading label="Looking for harnesses" />}
      {data?.map((harness) => !harness.scripted && <HarnessCard key={harness.name} harness={harness} />)}
    </Section>
  );
}

export function CheckAgain() {
  const { isFetching } = useHarnesses();
  return (
    <Button small look="quiet" icon={RefreshCw} disabled={isFetching} onClick={() => void refreshHarnesses()}>
      {isFetching ? "Checking…" : "Check again"}
    </Button>
  );
}
