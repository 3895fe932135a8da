import { api } from "@/state/connection";
import { refreshHosts } from "@/state/hosts";
import { Button, onSingleClick } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Problem";
import { asApiError, type Host } from "@sdk";
import { useMutation } from "@tanstack/react-query";

export function RemoveDialog({ host, onClose }: { host: Host; onClose: () => void }) {
  const remove = useMutation({
    mutationFn: async (force: boolean) => {
      await api().removeHost(host.name, force);
      await refreshHosts();
    },
  });
  const refused = remove.error !== null && asApiError(remove.error).code === "refused";
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button look="danger" busy={remove.isPending} onClick={onSingleClick(() => remove.mutate(refused))}>
        {refused ? "Force it" : "Remove"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Remove ${host.name}?`}
      description={
        host.kind === "ssh"
          ? "It forgets the secrets and settings that it was sent, and its daemon stops. Spinney’s folder there is left as it is."
          : "The volumes and Secrets that are kept for agents which have left are deleted, with any ignored files on them."
      }
      actions={actions}
      busy={remove.isPending}
      onClose={onClose}
    >
      <Problem error={remove.error} />
    </Dialog>
  );
}
