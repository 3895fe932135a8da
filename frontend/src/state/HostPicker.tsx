import { Picker } from "@/ui/Picker";
import { hostChoices, hostName, iconOfName, localHost } from "./hostFacts";
import { useHostList } from "./moving";

interface HostPickerProps {
  name?: string;
  /** Empty for the usual one. */
  value: string;
  /** The host that an empty value stands for, and whose that is. */
  usual: { host: string; label: string };
  onChange: (host: string) => void;
}

/** Where a subagent, a step or a candidate runs. It is left out while there is no other host. */
export function HostPicker({ name = "Host", value, usual, onChange }: HostPickerProps) {
  const hosts = useHostList();
  if (hosts.length === 0 && !value) return null;
  const used = value || usual.host;
  return (
    <Picker
      outlined
      name={name}
      icon={iconOfName(used, hosts)}
      text={used === localHost ? "This machine" : used}
      value={value}
      choices={[{ value: "", label: usual.label, detail: `On ${hostName(usual.host)}` }, ...hostChoices(hosts)]}
      onChange={onChange}
    />
  );
}
