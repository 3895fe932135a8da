import { closeForgeDialog, useForgeDialog } from "@/state/forges";
import { SendTokenDialog } from "./SendTokenDialog";
import { SignInDialog } from "./SignInDialog";

export function ForgeDialogs() {
  const { dialog } = useForgeDialog();
  if (!dialog) return null;
  const done = () => {
    closeForgeDialog();
    dialog.onDone?.();
  };
  if (dialog.kind === "sign-in") return <SignInDialog url={dialog.url} onDone={done} onClose={closeForgeDialog} />;
  return <SendTokenDialog host={dialog.host} url={dialog.url} onDone={done} onClose={closeForgeDialog} />;
}
