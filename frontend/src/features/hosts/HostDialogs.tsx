import { useHostDialog, useHosts } from "@/state/hosts";
import { CheckDialog } from "./CheckDialog";
import { ChooseCloudDialog } from "./ChooseCloudDialog";
import { HostDialog } from "./HostDialog";
import { PromptDialog } from "./PromptDialog";

/** ssh's prompt goes over whatever else is open, since that is usually what waits for it. */
export function HostDialogs() {
  const prompt = useHosts().data?.prompts[0];
  return (
    <>
      <OpenDialog />
      {prompt && <PromptDialog key={prompt.id} prompt={prompt} />}
    </>
  );
}

function OpenDialog() {
  const { dialog } = useHostDialog();
  const hosts = useHosts().data?.hosts ?? [];
  switch (dialog?.kind) {
    case "guide":
      return <ChooseCloudDialog hosts={hosts} errand={dialog.errand} />;
    case "edit": {
      const host = hosts.find(({ name }) => name === dialog.host);
      return <HostDialog key={dialog.host} host={host} errand={dialog.errand} />;
    }
    case "check":
      return <CheckDialog key={dialog.host} name={dialog.host} errand={dialog.errand} />;
    case undefined:
      return null;
  }
}
