import { api, useConnection } from "@/state/connection";
import { usePanelRequest, type PaneProps } from "@/state/panels";
import { TerminalView } from "@/state/terminal/TerminalView";
import { Button, IconButton } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Empty, Loading } from "@/ui/Empty";
import { Menu } from "@/ui/Menu";
import { rootName } from "@/ui/roots";
import { showFailure, showToast, toastOnFailure } from "@/ui/toasts";
import { asApiError, type Terminal } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Folder, Plus, Search, SquareTerminal, TriangleAlert, Unplug } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useRef, useState, type ReactElement } from "react";
import { EndBar } from "./EndBar";
import { describeExit, tabNames } from "./facts";
import { refreshShells, useChosenShell, useShells } from "./shells";
import { ShellTabs } from "./ShellTabs";
import { useWayIn, type WayIn } from "./useWayIn";

export default function TerminalPane(props: PaneProps) {
  const { wayIn, doorway } = useWayIn();
  return (
    <>
      {doorway}
      <Shells {...props} wayIn={wayIn} />
    </>
  );
}

function Shells({ agent, shown, wayIn }: PaneProps & { wayIn: WayIn }) {
  const online = useConnection(({ status }) => status === "online");
  const { data: shells, error, refetch } = useShells(agent.id);
  const chosenId = useChosenShell((chosen) => chosen[agent.id]);
  const chosen = shells?.find(({ id }) => id === chosenId) ?? shells?.at(-1);
  const choose = (id: string | undefined) => useChosenShell.setState({ [agent.id]: id });
  // A shell that is opened from elsewhere must not take the place of the one in use.
  const byDefault = chosenId === undefined ? chosen?.id : undefined;
  useEffect(() => {
    if (byDefault) useChosenShell.setState({ [agent.id]: byDefault });
  }, [agent.id, byDefault]);
  const { handle, find } = wayIn;
  const focus = () => chosen && wayIn.enter(chosen.id);
  const [busy, setBusy] = useState<Terminal>();
  const firstButton = useRef<HTMLButtonElement>(null);
  const { mutate: close, isSuccess: hasClosed } = useMutation({
    mutationFn: ({ id }: Terminal) => api().closeTerminal(id),
    onMutate: () => setBusy(undefined),
    onSuccess: ({ id }) => {
      if (id === chosen?.id || id === chosenId) {
        const next = shells?.findLast((shell) => shell.id !== id)?.id;
        wayIn.leadTo(next);
        choose(next);
      }
      return refreshShells(agent.id);
    },
    onError: (error) => showFailure("Could not close the terminal", error),
  });
  const closedLast = hasClosed && !chosen;
  useEffect(() => {
    if (closedLast && wayIn.isFocusFree()) firstButton.current?.focus();
  }, [closedLast, wayIn]);

  const open = useMutation({
    mutationFn: (root?: string) => api().openTerminal(agent.id, { root }),
    onSuccess: ({ id }) => {
      wayIn.leadTo(id);
      choose(id);
      return refreshShells(agent.id);
    },
    onError: (error) => {
      wayIn.giveUp();
      showFailure("Could not open a terminal", error);
    },
  });
  const openIn = (root?: string) => {
    wayIn.enter();
    open.mutate(root);
  };
  const closeIfIdle = async ({ id }: Terminal) => {
    const now = await api().terminal(id);
    if (now.busy) setBusy(now);
    else close(now);
  };
  const askToClose = (shell: Terminal) => toastOnFailure("Could not close the terminal", closeIfIdle(shell));
  const step = (by: number) => {
    if (!shells || !chosen || shells.length < 2) return;
    const id = shells.at((shells.indexOf(chosen) + by) % shells.length)?.id;
    wayIn.enter(id);
    choose(id);
  };
  usePanelRequest(
    agent.id,
    "terminal",
    shells &&
      (({ action, root }) => {
        if (action === "new" || (action === "focus" && !chosen && !agent.discarded && !open.isPending)) openIn(root);
        else if (!chosen) {
          if (action !== "focus") showToast({ level: "info", title: "No terminal is open" });
        } else if (action === "close") askToClose(chosen);
        else if (action === "next" || action === "previous") step(action === "next" ? 1 : -1);
        else if (action === "find") setTimeout(find);
        else focus();
      }),
  );

  if (!online && !chosen) {
    return (
      <Empty icon={Unplug} title="Waiting for the daemon">
        It runs the terminals, so none can be shown or opened until it is back.
      </Empty>
    );
  }
  if (!shells) {
    if (!error) return <Loading label="Loading the terminals" />;
    const retry = <Button onClick={() => void refetch()}>Try again</Button>;
    return (
      <Empty icon={TriangleAlert} title="Could not list the terminals" action={retry}>
        {asApiError(error).message}
      </Empty>
    );
  }
  const roots = agent.checkouts.map(({ root }) => ({
    label: rootName(root, agent.checkouts),
    icon: Folder,
    run: () => openIn(root),
  }));
  const openFirst = roots.length > 1 ? undefined : () => openIn();
  const withRoots = (button: ReactElement) => (openFirst ? button : <Menu groups={() => [roots]}>{button}</Menu>);
  if (!chosen && agent.discarded) {
    return (
      <Empty icon={SquareTerminal} title="No worktree to open a terminal in">
        Restore the agent first.
      </Empty>
    );
  }
  if (!chosen) {
    const button = (
      <Button ref={firstButton} icon={Plus} busy={open.isPending} onClick={openFirst}>
        New terminal
      </Button>
    );
    return (
      <Empty icon={SquareTerminal} title="No terminal is open" action={withRoots(button)}>
        Open a shell in this agent’s checkout. It keeps running when you close the window.
      </Empty>
    );
  }
  const names = tabNames(shells, agent.checkouts);
  return (
    <Tabs.Root value={chosen.id} onValueChange={choose} className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-9 flex-none items-center gap-0.5 border-b px-2">
        <ShellTabs shells={shells} names={names} chosen={chosen.id} onClose={askToClose} onEnter={wayIn.enter} />
        {withRoots(<IconButton small icon={Plus} label="New terminal" onClick={openFirst} />)}
        <IconButton small icon={Search} label="Find in the terminal" className="ml-auto" onClick={find} />
      </div>
      <Tabs.Content value={chosen.id} tabIndex={undefined} className="flex min-h-0 flex-1 flex-col">
        <TerminalView
          id={chosen.id}
          label={`Terminal ${names[shells.indexOf(chosen)] ?? ""}`}
          shown={shown}
          handle={handle}
          renderEnd={(ended) => (
            <EndBar
              terminal={ended}
              text={describeExit("shell", ended.exit)}
              restartLabel={agent.discarded ? undefined : "Restart"}
              onRestart={focus}
            >
              <Button small look="quiet" onClick={() => askToClose(ended)}>
                Close
              </Button>
            </EndBar>
          )}
        />
      </Tabs.Content>
      {busy && (
        <Dialog
          title="Close this terminal?"
          description={
            <>
              It is running <code dir="auto">{busy.busy}</code>. That ends, with everything else that was started there.
            </>
          }
          onClose={() => setBusy(undefined)}
          onSubmit={() => close(busy)}
          actions={
            <>
              <Button onClick={() => setBusy(undefined)}>Keep it</Button>
              <Button type="submit" look="danger">
                Close terminal
              </Button>
            </>
          }
        />
      )}
    </Tabs.Root>
  );
}
