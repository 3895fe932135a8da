import { Activity } from "@/features/activity/Activity";
import { NewAgent } from "@/features/composer/NewAgent";
import { AgentConfigDialog, WorkspaceConfigDialog } from "@/features/config/ConfigDialog";
import { Approvals } from "@/features/conversation/Approvals";
import { Harnesses, HarnessSetup } from "@/features/harnesses/Harnesses";
import { Landing } from "@/features/landing/Landing";
import { BranchSwitchedDialog } from "@/features/promotion/BranchSwitchedDialog";
import { PromotedBanners } from "@/features/promotion/PromotedBanners";
import { PromoteDialog } from "@/features/promotion/PromoteDialog";
import { KeyDialog } from "@/features/providers/KeyDialog";
import { LocalModelDialog } from "@/features/providers/LocalModelDialog";
import { RenameDialog } from "@/features/sidebar/RenameDialog";
import { Usage } from "@/features/usage/Usage";
import { NextStep } from "@/features/welcome/NextStep";
import { Welcome } from "@/features/welcome/Welcome";
import { AddFolderDialog } from "@/features/workspaces/AddFolderDialog";
import { TrustDialog } from "@/features/workspaces/TrustDialog";
import { useConnection } from "@/state/connection";
import { useDialog } from "@/state/dialogs";
import { useRoute, type Route } from "@/state/route";
import { useWorkspaces } from "@/state/workspaces";
import { OverlayBoundary, PaneBoundary } from "@/ui/PaneBoundary";
import { Toaster } from "@/ui/Toaster";
import { Banners } from "./Banners";
import { AgentDragging, DropZones } from "./dragging";
import { features } from "./features";
import { NotConnected } from "./NotConnected";
import { SettingsScreen } from "./SettingsScreen";
import { SidebarFrame } from "./SidebarFrame";
import { Tiles } from "./Tiles";

export function App() {
  const connected = useConnection(({ loaded, status }) => loaded && status !== "signed-out");
  return (
    <PaneBoundary name="Spinney">
      {connected ? <Panes /> : <NotConnected />}
      <Toaster />
    </PaneBoundary>
  );
}

function Panes() {
  const route = useRoute();
  return (
    <AgentDragging>
      <div className="flex h-full">
        <SidebarFrame />
        <main className="flex min-w-0 flex-1 flex-col">
          <Banners />
          <PromotedBanners />
          <div className="relative flex min-h-0 flex-1">
            <PaneBoundary key={route.screen} name="this screen">
              <Screen route={route} />
            </PaneBoundary>
            {route.screen !== "agent" && <DropZones />}
          </div>
        </main>
      </div>
      {[Dialogs, ...features.flatMap(({ Overlay }) => Overlay ?? [])].map((Overlay, index) => (
        <OverlayBoundary key={index}>
          <Overlay />
        </OverlayBoundary>
      ))}
    </AgentDragging>
  );
}

function Screen({ route }: { route: Route }) {
  const firstRun = useWorkspaces((all) => all.length === 0);
  if (route.screen === "agent") return <Tiles view={route.view} />;
  if (route.screen === "activity") return <Activity />;
  if (route.screen === "approvals") return <Approvals />;
  if (route.screen === "landing") return <Landing />;
  if (route.screen === "usage") return <Usage />;
  if (route.screen === "settings") return <SettingsScreen tab={route.tab} />;
  if (firstRun) {
    return (
      <Welcome>
        <Harnesses offerBuiltin />
      </Welcome>
    );
  }
  return <NewAgent renderSetup={(harness) => <HarnessSetup harness={harness} />} footer={<NextStep />} />;
}

function Dialogs() {
  const { dialog } = useDialog();
  switch (dialog?.kind) {
    case "rename":
      return <RenameDialog agent={dialog.agent} />;
    case "promote":
      return <PromoteDialog agent={dialog.agent} preview={dialog.preview} />;
    case "branch-switched":
      return <BranchSwitchedDialog agent={dialog.agent} message={dialog.message} />;
    case "add-folder":
      return <AddFolderDialog path={dialog.path} error={dialog.error} />;
    case "trust":
      return <TrustDialog workspace={dialog.workspace} />;
    case "paste-key":
      return <KeyDialog provider={dialog.provider} />;
    case "local-model":
      return <LocalModelDialog />;
    case "agent-config":
      return <AgentConfigDialog agent={dialog.agent} />;
    case "workspace-config":
      return <WorkspaceConfigDialog workspace={dialog.workspace} />;
    case undefined:
      return null;
  }
}
