import { Activity } from "@/features/activity/Activity";
import { NewAgent } from "@/features/composer/NewAgent";
import { AgentConfigDialog, WorkspaceConfigDialog } from "@/features/config/ConfigDialog";
import { Approvals } from "@/features/conversation/Approvals";
import { Harnesses, HarnessSetup } from "@/features/harnesses/Harnesses";
import { BranchSwitchedDialog } from "@/features/promotion/BranchSwitchedDialog";
import { PromotedBanners } from "@/features/promotion/PromotedBanners";
import { PromoteDialog } from "@/features/promotion/PromoteDialog";
import { KeyDialog } from "@/features/providers/KeyDialog";
import { LocalModelDialog } from "@/features/providers/LocalModelDialog";
import { RenameDialog } from "@/features/sidebar/RenameDialog";
import { Sidebar } from "@/features/sidebar/Sidebar";
import { Usage } from "@/features/usage/Usage";
import { NextStep } from "@/features/welcome/NextStep";
import { Welcome } from "@/features/welcome/Welcome";
import { AddFolderDialog } from "@/features/workspaces/AddFolderDialog";
import { TrustDialog } from "@/features/workspaces/TrustDialog";
import { useConnection } from "@/state/connection";
import { useDialog } from "@/state/dialogs";
import { prefer } from "@/state/preferences";
import { href, useRoute, type Route } from "@/state/route";
import { useWorkspaces } from "@/state/workspaces";
import { PaneBoundary } from "@/ui/PaneBoundary";
import { Splitter } from "@/ui/Splitter";
import { Toaster } from "@/ui/Toaster";
import { AgentScreen } from "./AgentScreen";
import { Banners } from "./Banners";
import { NotConnected } from "./NotConnected";
import { SettingsScreen } from "./SettingsScreen";
import { usePaneWidths } from "./usePaneWidths";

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
  const { sidebar } = usePaneWidths();
  return (
    <div className="flex h-full">
      <aside
        aria-label="Sidebar"
        className="flex flex-none flex-col bg-sidebar select-none"
        style={{ width: sidebar.width }}
      >
        <PaneBoundary name="the sidebar">
          <Sidebar />
        </PaneBoundary>
      </aside>
      <Splitter label="Sidebar width" pane="left" {...sidebar} onResize={(sidebarWidth) => prefer({ sidebarWidth })} />
      <main className="flex min-w-0 flex-1 flex-col">
        <Banners />
        <PromotedBanners />
        <div className="flex min-h-0 flex-1">
          <PaneBoundary key={route.screen === "agent" ? href(route) : route.screen} name="this screen">
            <Screen route={route} />
          </PaneBoundary>
        </div>
      </main>
      <Dialogs />
    </div>
  );
}

function Screen({ route }: { route: Route }) {
  const firstRun = useWorkspaces((all) => all.length === 0);
  if (route.screen === "agent") return <AgentScreen id={route.id} view={route.view} />;
  if (route.screen === "activity") return <Activity />;
  if (route.screen === "approvals") return <Approvals />;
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
