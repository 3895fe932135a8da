import { api } from "@/state/connection";
import { hostsKey } from "@/state/hosts";
import { showToast } from "@/ui/toasts";
import type { HostSecrets } from "@sdk";
import { useQuery } from "@tanstack/react-query";

export function useHostSecrets(host: string) {
  return useQuery({
    queryKey: [...hostsKey, host, "secrets"],
    queryFn: async () => (await api().hostSecrets(host)).secrets,
  });
}

export function warnIfUndelivered(host: string, { undelivered }: HostSecrets): void {
  if (!undelivered) return;
  const lines = [undelivered.message, "The change is saved, and goes there when the host is next reached."];
  showToast({ level: "warning", title: `${host} has not heard of this yet`, lines });
}
