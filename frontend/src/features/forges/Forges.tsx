import { openForgeSignIn, refreshForges, useForges } from "@/state/forges";
import { Button } from "@/ui/Button";
import { Loading } from "@/ui/Empty";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/Problem";
import { Plus } from "lucide-react";
import { ForgeCard } from "./ForgeCard";

export function Forges() {
  const { data, error, isPending } = useForges();
  const add = (
    <Button small icon={Plus} onClick={() => openForgeSignIn()}>
      Add a forge
    </Button>
  );
  return (
    <Section title="Forges" action={add}>
      <Problem error={error} onRetry={() => void refreshForges()} />
      {isPending && <Loading label="Finding the forges" />}
      <div className="space-y-3">
        {data?.map((forge) => (
          <ForgeCard key={forge.url} forge={forge} />
        ))}
      </div>
      <p className="pt-1 text-small text-faint">
        Pull requests work on GitHub, GitHub Enterprise, Gitea and Forgejo, which Spinney finds from your workspaces’
        remotes. On any other forge, Push still works and shows the link that git printed.
      </p>
    </Section>
  );
}
