import { api } from "@/state/connection";
import { navigate } from "@/state/route";
import { Button } from "@/ui/Button";
import { showFailure } from "@/ui/toasts";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";

export function TryDemo() {
  const demo = useMutation({
    mutationFn: () => api().startDemo(),
    onSuccess: ({ agents: [first] }) => first && navigate({ screen: "agent", id: first.id }),
    onError: (error) => showFailure("Could not start the demo", error),
  });
  return (
    <Button icon={Play} disabled={demo.isPending} onClick={() => demo.mutate()}>
      {demo.isPending ? "Starting the demo…" : "Try the demo"}
    </Button>
  );
}
