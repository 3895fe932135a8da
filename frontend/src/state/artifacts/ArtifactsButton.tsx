import { Button } from "@/ui/Button";
import { Images } from "lucide-react";
import { openArtifacts, useArtifacts } from "./artifacts";

/** For a pull request's discussion. An agent with no artifacts gets none. */
export function ArtifactsButton({ agentId }: { agentId: string }) {
  if (!useArtifacts(agentId).data?.length) return null;
  return (
    <Button small icon={Images} onClick={() => openArtifacts(agentId)}>
      Attach artifacts…
    </Button>
  );
}
