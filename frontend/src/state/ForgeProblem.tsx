import { Button } from "@/ui/Button";
import { formatWhen } from "@/ui/format";
import { ProblemDetails } from "@/ui/Problem";
import { LevelIcon } from "@/ui/StatusIcon";
import { asApiError, type Agent, type Publication } from "@sdk";
import clsx from "clsx";
import type { ReactNode } from "react";
import { openDialog } from "./dialogs";
import { openForgeSignIn, openSendForgeToken } from "./forges";
import { openHostCheck } from "./hosts";
import { openLink } from "./Link";
import { remediesFor, type Remedy } from "./remedies";
import { useWorkspace } from "./workspaces";

interface ForgeProblemProps {
  agent: Agent;
  publication?: Publication;
  /** What was thrown. It shows nothing while there is none. */
  error: unknown;
  onRetry?: () => void;
  /** The remedies that only the caller can carry out, or undefined for one that it offers elsewhere. */
  remedies?: Partial<Record<Remedy, () => void>>;
  /** It is a state that lasts, and not the failure of a click. */
  standing?: boolean;
  children?: ReactNode;
}

/** A failure to push or to reach a forge, with the buttons that mend it. */
export function ForgeProblem({ agent, publication, error, onRetry, remedies, standing, children }: ForgeProblemProps) {
  const workspace = useWorkspace(agent.workspace);
  if (!error) return null;
  const problem = asApiError(error);
  const forge = problem.forge ?? publication?.repository?.forge;
  const host = problem.host ?? agent.host;
  const pull = publication?.pullRequest;
  const signIn = () => openForgeSignIn(forge, onRetry);
  const offers: Record<Remedy, { label: string; run?: () => void }> = {
    sign_in: { label: "Sign in…", run: signIn },
    other_token: { label: "Use another token…", run: signIn },
    add_forge: { label: "Add its forge…", run: signIn },
    send_token: {
      label: `Send the token to ${host}`,
      run: forge ? () => openSendForgeToken(host, forge, onRetry) : undefined,
    },
    trust: {
      label: "Trust the workspace…",
      run: workspace && !workspace.trusted ? () => openDialog({ kind: "trust", workspace }) : onRetry,
    },
    test_host: { label: `Test ${host}`, run: agent.remote && (() => openHostCheck(host)) },
    fork: { label: "Use my fork" },
    pull: { label: "Pull their commits" },
    view: { label: "View in the browser", run: pull && (() => openLink(pull.url)) },
    retry: { label: "Try again", run: onRetry },
  };
  const buttons = remediesFor(problem, publication).flatMap((remedy) => {
    const run = remedies && remedy in remedies ? remedies[remedy] : offers[remedy].run;
    return run ? [{ label: offers[remedy].label, run }] : [];
  });
  return (
    <div
      role={standing ? "status" : "alert"}
      className={clsx(
        "flex gap-2 rounded-lg px-3 py-2 text-left text-ink",
        standing ? "bg-needs-you-wash" : "bg-removed",
      )}
    >
      <LevelIcon level={standing ? "warning" : "error"} className="mt-[3px]" />
      <div className="min-w-0 flex-1 space-y-1.5">
        <ProblemDetails problem={problem} />
        {problem.retryAt && <p className="text-small text-soft">The limit lifts {formatWhen(problem.retryAt)}.</p>}
        {children}
        {buttons.length > 0 && (
          <div className="flex flex-wrap gap-1.5 pb-1">
            {buttons.map(({ label, run }) => (
              <Button key={label} small onClick={() => run()}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
    </div>
  );
}
