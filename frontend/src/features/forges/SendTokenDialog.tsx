import { api } from "@/state/connection";
import { forgeName, useForges } from "@/state/forges";
import { refreshHosts, warnIfUndelivered } from "@/state/hosts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import { ApiError } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { describeToken } from "./forgeFacts";
import { SignInDialog } from "./SignInDialog";

interface SendTokenDialogProps {
  host: string;
  url: string;
  onDone: () => void;
  onClose: () => void;
}

/** Asks for consent to send one forge's token to one host, and first for the token if there is none. */
export function SendTokenDialog({ host, url, onDone, onClose }: SendTokenDialogProps) {
  const { data: forges, error } = useForges();
  const forge = forges?.find((each) => each.url === url);
  const send = useMutation({
    mutationFn: async () => {
      const checked = await api().checkForge(url);
      // The host may reach a forge that this machine cannot, so only a refusal stops it.
      if (checked.error?.code === "forge_login") throw new ApiError(checked.error);
      warnIfUndelivered(host, await api().sendHostSecret(host, { name: checked.secret }));
      await refreshHosts();
    },
    onSuccess: onDone,
  });
  if (forge && !forge.token) return <SignInDialog url={url} onDone={send.reset} onClose={onClose} />;
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" look="primary" busy={send.isPending}>
        Send to {host}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Send your token for ${forgeName(url)} to ${host}?`}
      description="Spinney there can then push, open pull requests and reply as you while this machine is closed."
      actions={actions}
      onClose={onClose}
      onSubmit={() => send.mutate()}
    >
      <p className="text-soft">
        No agent is given it, but whoever runs that host can read it. You can withdraw it in Settings.
      </p>
      {forge && <p className="text-small text-faint">On this machine: {describeToken(forge).replace(/^T/, "t")}.</p>}
      <Problem error={send.error ?? error} />
    </Dialog>
  );
}
