import { api } from "@/state/connection";
import { hostsKey } from "@/state/hosts";
import { useQuery } from "@tanstack/react-query";

export function useHostSecrets(host: string) {
  return useQuery({
    queryKey: [...hostsKey, host, "secrets"],
    queryFn: async () => (await api().hostSecrets(host)).secrets,
  });
}
