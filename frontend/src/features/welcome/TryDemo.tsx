import { startDemo } from "@/state/demo";
import { Button } from "@/ui/Button";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";

export function TryDemo() {
  const demo = useMutation({ mutationFn: startDemo });
  return (
    <Button icon={Play} disabled={demo.isPending} onClick={() => demo.mutate()}>
      {demo.isPending ? "Starting the demo…" : "Try the demo"}
    </Button>
  );
}
