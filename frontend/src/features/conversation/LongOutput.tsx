import { api } from "@/state/connection";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/Copy";
import { formatBytes } from "@/ui/format";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";

/** How much more of a long output each press shows. Laying out megabytes at once would freeze the window. */
const outputStep = 1 << 18;

interface LongOutputProps {
  agentId: string;
  number: number;
  excerpt: ReactNode;
  /** Set when the excerpt is not the whole. */
  wholeBytes: number | undefined;
  growing?: boolean;
}

/** The part of an item's output that came with it, and the whole on request. */
export function LongOutput({ agentId, number, excerpt, wholeBytes, growing }: LongOutputProps) {
  const { data, error, isPending, mutate, reset } = useMutation({ mutationFn: () => api().output(agentId, number) });
  const [shown, setShown] = useState(outputStep);
  if (data === undefined) {
    return (
      <>
        {excerpt}
        {wholeBytes && (
          <Button small disabled={isPending} onClick={() => mutate()}>
            Load the whole output ({formatBytes(wholeBytes)})
          </Button>
        )}
        <Problem error={error} />
      </>
    );
  }
  return (
    <>
      <Output label="Output" text={data.slice(0, shown)} />
      <div className="flex items-center gap-2">
        {data.length > shown && (
          <Button small onClick={() => setShown(shown + outputStep)}>
            Show more ({formatBytes(data.length - shown)} left)
          </Button>
        )}
        {growing && (
          <Button small onClick={reset}>
            Follow the live output
          </Button>
        )}
        <CopyButton text={data} label="Copy the whole output" />
      </div>
    </>
  );
}
