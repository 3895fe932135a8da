import { CopyButton } from "@/ui/Copy";
import { Output } from "@/ui/Output";
import { Problem } from "@/ui/Problem";
import type { Check } from "@sdk";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import { api } from "./connection";

const shownBytes = 256 << 10;
const followMs = 1000;

interface CheckLogProps {
  agentId: string;
  check: Check;
  /** Whether to keep reading while it runs. Turn it off while the log is out of sight. */
  follow?: boolean;
}

/** What one run of a check printed. It opens at the end, where failures are, and stays there unless it is scrolled. */
export function CheckLog({ agentId, check, follow = true }: CheckLogProps) {
  const { id, name, state, startedAt } = check;
  const { data, error } = useQuery({
    queryKey: ["check-output", agentId, id, state],
    queryFn: () => api().checkOutput(agentId, id, shownBytes),
    enabled: startedAt !== undefined,
    refetchInterval: follow && state === "running" && followMs,
    placeholderData: (previous, query) => (query?.queryKey[2] === id ? keepPreviousData(previous) : undefined),
  });
  const frame = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    const box = frame.current?.querySelector("pre");
    if (box && atEnd.current) box.scrollTop = box.scrollHeight;
  }, [data]);

  if (error) return <Problem error={error} />;
  if (!data?.trim()) return <p className="text-small text-faint">{whyEmpty(check, data === undefined)}</p>;
  return (
    <div
      ref={frame}
      className="relative"
      onScrollCapture={({ target }) => {
        if (target instanceof Element) atEnd.current = target.scrollHeight - target.scrollTop - target.clientHeight < 8;
      }}
    >
      <Output label={`Output of ${name}`} text={data} />
      <CopyButton text={data} label="Copy the output" className="absolute top-1.5 right-3 bg-inset" />
    </div>
  );
}

function whyEmpty({ state, startedAt }: Check, loading: boolean): string {
  if (!startedAt) return "It has not started.";
  if (loading) return "Reading its output…";
  return state === "running" ? "It has printed nothing yet." : "It printed nothing.";
}
