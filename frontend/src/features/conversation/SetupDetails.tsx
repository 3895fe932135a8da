import { useAgent } from "@/state/agents";
import { count, withoutAnsi } from "@/ui/format";
import { ProblemDetails } from "@/ui/Problem";
import { shortenPath } from "@/ui/roots";
import { Warnings } from "@/ui/Warnings";
import type { CommandList, Setup } from "@sdk";
import { Check, Circle, CircleDashed, X } from "lucide-react";
import { Fragment } from "react";
import { LongOutput } from "./LongOutput";
import { purposes } from "./setupSummary";

const stepLooks = {
  pending: { label: "Not run", Icon: Circle, colour: "scale-50 text-faint" },
  running: { label: "Running", Icon: CircleDashed, colour: "text-working" },
  done: { label: "Succeeded", Icon: Check, colour: "text-done" },
  failed: { label: "Failed", Icon: X, colour: "text-failed" },
};

const excerptBytes = 8 << 10;

export function SetupDetails({ agentId, number, setup }: { agentId: string; number: number; setup: Setup }) {
  const { state, source, steps, script, copied, warnings, error, output, outputBytes = 0, teardown = [] } = setup;
  const checkouts = useAgent(agentId)?.checkouts ?? [];
  const shorten = (file = "") => shortenPath(file, checkouts);
  const asking = state === "unapproved";
  return (
    <>
      {error && <ProblemDetails problem={error} />}
      {steps.length > 0 && (
        <>
          <Source file={shorten(source)}>
            {asking ? "These commands will run with all your rights. They are from" : "From"}
          </Source>
          <ol aria-label="Steps" className="space-y-1 command-box">
            {steps.map(({ command, status }, index) => {
              const { label, Icon, colour } = stepLooks[status];
              return (
                <li key={index} className="flex gap-2">
                  <Icon role="img" aria-label={label} className={`mt-0.5 ${colour}`} />
                  <code className="min-w-0">{command}</code>
                </li>
              );
            })}
          </ol>
        </>
      )}
      {setup.lists?.map((list, index) => (
        <Commands key={index} list={list} shorten={shorten} />
      ))}
      {asking && script && (
        <pre role="group" aria-label="Script" className="command-box">
          {script.trimEnd()}
        </pre>
      )}
      {asking && teardown.length > 0 && (
        <>
          <Source file={shorten(setup.teardownSource)}>These run when the worktree is removed, from</Source>
          <pre role="group" aria-label="Teardown" className="command-box">
            {teardown.join("\n")}
          </pre>
        </>
      )}
      {output && (
        <LongOutput
          key={state}
          agentId={agentId}
          number={number}
          excerpt={<LatestOutput text={output} />}
          wholeBytes={outputBytes > excerptBytes ? outputBytes : undefined}
          growing={state === "running"}
        />
      )}
      {copied > 0 && <Source file=".worktreeinclude">{`Copied ${count(copied, "ignored file")} named in`}</Source>}
      <Warnings warnings={warnings} />
    </>
  );
}

function Commands({ list, shorten }: { list: CommandList; shorten: (file: string) => string }) {
  const { purpose, source, commands, scripts = [] } = list;
  const { name, effect } = purposes[purpose];
  return (
    <div role="group" aria-label={name} className="space-y-1.5">
      <Source file={shorten(source)}>{`${name}, ${effect}, from`}</Source>
      <ul className="space-y-1 command-box font-mono">
        {commands.map((command, index) => (
          <li key={index}>{command}</li>
        ))}
      </ul>
      {scripts.map(({ path, text }) => (
        <Fragment key={path}>
          <Source file={shorten(path)}>They run</Source>
          <pre className="command-box">{text.trimEnd()}</pre>
        </Fragment>
      ))}
    </div>
  );
}

function Source({ file, children }: { file: string; children: string }) {
  return (
    <p className="text-small text-soft wrap-anywhere">
      {children} <code>{file}</code>
    </p>
  );
}

/** A reversed column scrolls from its end, so it follows new text until the user scrolls up. */
function LatestOutput({ text }: { text: string }) {
  return (
    <div
      role="group"
      aria-label="Output"
      tabIndex={0}
      className="flex max-h-44 flex-col-reverse overflow-auto rounded-md border bg-inset px-2.5 py-2"
    >
      <pre className="text-small whitespace-pre-wrap text-soft wrap-anywhere">{withoutAnsi(text).trimEnd()}</pre>
    </div>
  );
}
