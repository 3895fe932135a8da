import { LabelledCheckbox } from "@/ui/LabelledCheckbox";
import { findHost, hostChoices } from "./hostFacts";
import { useHostList } from "./moving";

interface AllowedHostsProps {
  /** The agent's own host, which needs no leave. */
  own: string;
  allowed: string[];
  onChange: (allowed: string[]) => void;
}

/** The other hosts that an agent may choose for its subagents. */
export function AllowedHosts({ own, allowed, onChange }: AllowedHostsProps) {
  const hosts = useHostList();
  if (hosts.length === 0) return null;
  const choices = hostChoices(hosts);
  const names = allowed
    .map((name) => findHost(name, hosts)?.name ?? name)
    .filter((name) => choices.some(({ value }) => value === name));
  return (
    <div role="group" aria-label="It may start subagents on" className="space-y-1.5">
      <p className="font-medium">It may start subagents on</p>
      {choices
        .filter(({ value }) => value !== own)
        .map(({ value, label }) => (
          <LabelledCheckbox
            key={value}
            label={label}
            checked={names.includes(value)}
            onChange={(checked) => onChange(checked ? [...names, value] : names.filter((name) => name !== value))}
          />
        ))}
    </div>
  );
}
