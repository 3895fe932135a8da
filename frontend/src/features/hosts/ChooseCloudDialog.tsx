import { api } from "@/state/connection";
import { closeHostDialog, showHostDialog, type Errand } from "@/state/hosts";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { SettingRow } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import type { Host } from "@sdk";
import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { HostDialog } from "./HostDialog";
import { describeAddress } from "./hostFacts";

/** Someone who has no host to choose, or has a cloud already, goes straight to adding one. */
export function ChooseCloudDialog({ hosts, errand }: { hosts: Host[]; errand?: Errand }) {
  const [hasCloud] = useState(hosts.some(({ defaultCloud }) => defaultCloud));
  const [adding, setAdding] = useState(hasCloud || hosts.length === 0);
  const choose = useMutation({
    mutationFn: (name: string) => api().updateHost(name, { defaultCloud: true }),
    onSuccess: ({ name }) => showHostDialog({ kind: "check", host: name, errand }),
  });
  if (adding) return <HostDialog cloud={!hasCloud} errand={errand} />;
  const actions = (
    <>
      <Button icon={Plus} className="mr-auto" onClick={() => setAdding(true)}>
        Add another host
      </Button>
      <Button onClick={closeHostDialog}>Cancel</Button>
    </>
  );
  return (
    <Dialog
      title="Choose your cloud"
      description="It is where Move to cloud sends an agent. You can change it later in Settings."
      actions={actions}
      onClose={closeHostDialog}
    >
      <div className="divide-y card">
        {hosts.map((host) => (
          <SettingRow
            key={host.name}
            name={host.name}
            detail={describeAddress(host.spec)}
            control={
              <Button small busy={choose.isPending} onClick={() => choose.mutate(host.name)}>
                Use this one
              </Button>
            }
          />
        ))}
      </div>
      <Problem error={choose.error} />
    </Dialog>
  );
}
