import { Button } from "@/ui/Button";
import { count } from "@/ui/format";
import { Images } from "lucide-react";
import { openArtifacts, useArtifacts } from "./artifacts";

/** Opens an agent's artifacts, if it has any. By default it says how many. */
export function ArtifactsButton({ agentId, label }: { agentId: string; label?: string }) {
  const saved = useArtifacts(agentId).data?.length;
  if (!saved) return null;
  return (
    <Button small icon={Images} onClick={() => openArtifacts(agentId)}>
      {label ?? count(saved, "artifact")}
    </Button>
  );
}
