import { useConnection } from "@/state/connection";
import { usePanelRequest } from "@/state/panels";
import { useInActiveTile } from "@/state/tiles";
import { Problem } from "@/ui/Problem";
import { showToast } from "@/ui/toasts";
import { Warnings } from "@/ui/Warnings";
import type { Agent, RunScript } from "@sdk";
import clsx from "clsx";
import { useEffect, useEffectEvent, useRef } from "react";
import { pageAt, whyNotFramed } from "./address";
import { AddressBar } from "./AddressBar";
import { ApprovalCard } from "./ApprovalCard";
import type { PreviewAction } from "./feature";
import { NotFramed, NotStarted, OtherProgram } from "./notes";
import { isBridgeExposed, openInBrowser } from "./outside";
import { PageFrame } from "./PageFrame";
import { ScriptBar } from "./ScriptBar";
import { ScriptLog } from "./ScriptLog";
import { isRunning, scriptId } from "./scripts";
import { useScriptStep, type Step } from "./useScripts";
import { useView, type Width } from "./view";

interface ScriptViewProps {
  agent: Agent;
  scripts: RunScript[];
  script: RunScript;
  warnings: string[];
  shown: boolean;
}

/** One script: its controls, and its page or else its log. */
export function ScriptView({ agent, scripts, script, warnings, shown }: ScriptViewProps) {
  const [view, setView] = useView(agent.id);
  const step = useScriptStep(agent.id);
  const daemon = useConnection(({ daemon }) => daemon?.url ?? "");
  const pane = useRef<HTMLDivElement>(null);
  const { run } = script;
  const id = scriptId(script);
  const accepted =
    run?.otherUrl !== undefined && view.accepted?.terminal === run.terminal && view.accepted.url === run.otherUrl;
  const server = accepted ? run.otherUrl : run?.url;
  const url = server && pageAt(server, view.paths[id]);
  const own = [location.href, daemon];
  const notFramed =
    url && whyNotFramed(url, { own, bridgeExposed: isBridgeExposed(), refusesFrames: run?.refusesFrames ?? false });

  const find = (selector: string) => pane.current?.querySelector<HTMLInputElement>(selector);
  const focus = () => (find("[data-approve]") ?? find("[data-address]") ?? find("[data-main]"))?.focus();
  const take = (kind: Step["kind"]) => {
    setView({ script: id });
    if (!step.isPending) step.mutate({ kind, script });
  };
  const sayNoPage = () => showToast({ level: "info", title: `${script.name} has no page now` });
  const withPage = (use: (url: string) => void) => () => (url ? use(url) : sayNoPage());
  const toggleWidth = (width: Width) => withPage(() => setView({ width: view.width === width ? "fit" : width }));
  const actions: Record<PreviewAction, () => void> = {
    focus,
    "run-script": () => (script.approved ? take("start") : focus()),
    "stop-script": () =>
      isRunning(script) ? take("stop") : showToast({ level: "info", title: `${script.name} is not running` }),
    "toggle-script-log": withPage(() => setView({ log: !view.log })),
    "reload-preview": withPage(() => setView({ loads: view.loads + 1 })),
    "preview-address": () => {
      if (!url) sayNoPage();
      find("[data-address]")?.focus();
      find("[data-address]")?.select();
    },
    "preview-narrow": toggleWidth("narrow"),
    "preview-wide": toggleWidth("wide"),
    "preview-in-browser": withPage(openInBrowser),
  };
  const act = (action: PreviewAction) => actions[action]();
  usePanelRequest(agent.id, "preview", ({ action = "focus" }) => {
    if (Object.hasOwn(actions, action)) act(action as PreviewAction);
  });
  const cardExplains = !script.approved && step.variables?.kind === "start";
  // The card takes the keyboard's focus away with it.
  const approvedHere = script.approved && step.variables?.kind === "approve";
  const inActiveTile = useInActiveTile();
  const keepFocus = useEffectEvent(() => {
    if (inActiveTile && document.activeElement === document.body) find("[data-main]")?.focus();
  });
  useEffect(() => {
    if (approvedHere) keepFocus();
  }, [approvedHere]);

  return (
    <div ref={pane} className="@container flex min-h-0 flex-1 flex-col">
      <ScriptBar
        agent={agent}
        scripts={scripts}
        script={script}
        logOpen={url ? view.log : undefined}
        busy={step.isPending}
        onChoose={(script) => {
          step.reset();
          setView({ script });
        }}
        act={act}
      />
      <div className={clsx("space-y-2 overflow-y-auto p-3 empty:hidden", run && "max-h-2/3 flex-none border-b")}>
        {!cardExplains && <Problem error={step.error} />}
        <Warnings warnings={[...warnings, ...(isRunning(script) ? (run?.warnings ?? []) : [])]} />
        {run?.otherUrl && (
          <OtherProgram
            url={run.otherUrl}
            onShow={
              accepted ? undefined : () => setView({ accepted: { terminal: run.terminal, url: run.otherUrl ?? "" } })
            }
          />
        )}
        {!script.approved && (
          <ApprovalCard agent={agent} script={script} busy={step.isPending} onApprove={() => take("approve")} />
        )}
      </div>
      {url && (
        <AddressBar
          key={id}
          url={url}
          width={notFramed ? undefined : view.width}
          onGo={(path) => setView({ paths: { ...view.paths, [id]: path }, loads: view.loads + 1 })}
          act={act}
        />
      )}
      {url && !notFramed && (
        // A new frame for each load, since a new address in the old one would join the window's own history.
        <PageFrame key={`${run?.terminal} ${url} ${view.loads}`} url={url} name={script.name} width={view.width} />
      )}
      {(notFramed || (!run && script.approved)) && (
        <div className="grid min-h-0 flex-1 grid-cols-1 overflow-y-auto">
          {notFramed ? (
            <NotFramed reason={notFramed} onOpen={() => act("preview-in-browser")} />
          ) : (
            <NotStarted agent={agent} script={script} />
          )}
        </div>
      )}
      {run && (!url || view.log) && (
        <ScriptLog key={run.terminal} name={script.name} run={run} shown={shown} underPage={Boolean(url)} />
      )}
    </div>
  );
}
