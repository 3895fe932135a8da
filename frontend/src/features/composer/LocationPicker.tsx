import { describeHost, iconOfName } from "@/state/hostFacts";
import { openHostGuide } from "@/state/hosts";
import { useHostList } from "@/state/moving";
import { prefer } from "@/state/preferences";
import { Picker, type Choice } from "@/ui/Picker";
import type { CheckoutKind, Workspace } from "@sdk";
import { GitBranch, Plus } from "lucide-react";

const checkouts: Choice<CheckoutKind>[] = [
  { value: "worktree", label: "New worktree", detail: "Its own folder and branch. Your files stay as they are." },
  { value: "main", label: "Main checkout", detail: "Edits your own files directly, beside your uncommitted work." },
];

// No kind of checkout starts like this, whatever a host is named.
const onHost = "@";

interface LocationPickerProps {
  workspace: Workspace | undefined;
  checkout: CheckoutKind;
  host: string | undefined;
}

/** Where a new agent works. A workspace that is on a host has no other. */
export function LocationPicker({ workspace, checkout, host }: LocationPickerProps) {
  const all = useHostList();
  const hosts = workspace?.host ? [] : all;
  const choose = (value: string) => {
    const kind = checkouts.find((each) => each.value === value)?.value;
    prefer({ checkout: kind ?? "worktree", host: kind ? undefined : value.slice(onHost.length) });
  };
  return (
    <Picker<string>
      name="Location"
      icon={host ? iconOfName(host, hosts) : GitBranch}
      value={host ? onHost + host : checkout}
      text={host && `On ${host}`}
      choices={[
        ...checkouts,
        ...hosts.map((each) => ({ value: onHost + each.name, label: `On ${each.name}`, detail: describeHost(each) })),
      ]}
      action={
        workspace?.host
          ? undefined
          : { label: "Add a host…", icon: Plus, run: () => openHostGuide((added) => choose(onHost + added)) }
      }
      onChange={choose}
    />
  );
}
