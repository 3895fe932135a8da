import { Activity } from "@/features/activity/Activity";
import { Cleanup } from "@/features/cleanup/Cleanup";
import { DiskUse } from "@/features/cleanup/DiskUse";
import { NewAgent } from "@/features/composer/NewAgent";
import { Approvals } from "@/features/conversation/Approvals";
import { HarnessCard } from "@/features/harnesses/HarnessCard";
import { CheckAgain, Harnesses } from "@/features/harnesses/Harnesses";
import { BranchSwitchedDialog } from "@/features/promotion/BranchSwitchedDialog";
import { PromotedBanners } from "@/features/promotion/PromotedBanners";
import { PromoteDialog } from "@/features/promotion/PromoteDialog";
import { Settings } from "@/features/settings/Settings";
import { RenameDialog } from "@/features/sidebar/RenameDialog";
import { Sidebar } from "@/features/sidebar/Sidebar";
import { NextStep } from "@/features/welcome/NextStep";
import { Welcome } from "@/features/welcome/Welcome";
import { AddFolderDialog } from "@/features/workspaces/AddFolderDialog";
import { TrustDialog } from "@/features/workspaces/TrustDialog";
import { Workspaces } from "@/features/workspaces/Workspaces";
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
          <PaneBoundary key={href(route)} name="this screen">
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
  if (route.screen === "settings") {
    return (
      <Settings>
        <Workspaces />
        <Harnesses />
        <Cleanup />
        <DiskUse />
      </Settings>
    );
  }
  if (firstRun) {
    return (
      <Welcome>
        <Harnesses />
      </Welcome>
    );
  }
  return (
    <NewAgent
      renderSetup={(harness) => <HarnessCard harness={harness} action={<CheckAgain />} />}
      footer={<NextStep />}
    />
  );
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
    case undefined:
      return null;
  }
}
