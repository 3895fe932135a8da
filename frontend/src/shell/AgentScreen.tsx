import { ConflictScreen } from "@/features/conflicts/ConflictScreen";
import { AgentHeader } from "@/features/conversation/AgentHeader";
import { Conversation } from "@/features/conversation/Conversation";
import { changedFiles, worksInWorktree } from "@/state/agentFacts";
import { stored, useAgent } from "@/state/agents";
import { api } from "@/state/connection";
import { prefer, usePreferences } from "@/state/preferences";
import { href } from "@/state/route";
import { Button, IconButton } from "@/ui/Button";
import { Empty, Loading } from "@/ui/Empty";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Splitter } from "@/ui/Splitter";
import { useQuery } from "@tanstack/react-query";
import { PanelRightClose, PanelRightOpen, SearchX } from "lucide-react";
import { lazy, useEffect } from "react";
import { AgentComposer } from "./AgentComposer";
import { usePaneWidths } from "./usePaneWidths";

const ChangesPane = lazy(() => import("@/features/review/ChangesPane"));

export function AgentScreen({ id, view }: { id: string; view?: "conflicts" }) {
  const agent = useAgent(id);
  const showChanges = usePreferences((preferences) => preferences.showChanges);
  const { changes } = usePaneWidths();
  if (!agent) return <UnknownAgent id={id} />;
  if (view === "conflicts" && worksInWorktree(agent)) return <ConflictScreen agent={agent} />;
  return (
    <>
      <div className="flex min-w-0 flex-1 flex-col">
        <AgentHeader agent={agent}>
          {showChanges ? (
            <IconButton icon={PanelRightClose} label="Hide changes" onClick={() => prefer({ showChanges: false })} />
          ) : (
            <Button icon={PanelRightOpen} onClick={() => prefer({ showChanges: true })}>
              Changes {changedFiles(agent) || ""}
            </Button>
          )}
        </AgentHeader>
        <PaneBoundary name="the conversation">
          <Conversation agent={agent} />
        </PaneBoundary>
        <AgentComposer agent={agent} />
      </div>
      {showChanges && (
        <>
          <Splitter
            label="Changes width"
            pane="right"
            {...changes}
            onResize={(changesWidth) => prefer({ changesWidth })}
          />
          <section aria-label="Changes" className="flex flex-none flex-col" style={{ width: changes.width }}>
            <PaneBoundary name="the changes">
              <ChangesPane agent={agent} />
            </PaneBoundary>
          </section>
        </>
      )}
    </>
  );
}

/** The ID may be a prefix, or belong to an agent whose first event is still on its way. */
function UnknownAgent({ id }: { id: string }) {
  const { data, error } = useQuery({ queryKey: ["agent", id], queryFn: () => stored(api().agent(id)) });
  useEffect(() => {
    if (data) location.replace(href({ screen: "agent", id: data.id }));
  }, [data]);
  if (!error) return <Loading label="Loading the agent" />;
  return (
    <Empty icon={SearchX} title="Could not open this agent">
      {error.message}
    </Empty>
  );
}
