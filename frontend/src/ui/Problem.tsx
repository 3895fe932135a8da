import { asApiError, type ErrorBody } from "@sdk";
import { CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Message } from "./Message";
import { Output } from "./Output";

/** A failure's message, with the paths and the output that came with it. */
export function ProblemDetails({ problem }: { problem: ErrorBody }) {
  return (
    <div className="min-w-0 flex-1 space-y-2">
      <p className="whitespace-pre-wrap wrap-anywhere">
        <Message text={problem.message} />
      </p>
      {problem.paths && problem.paths.length > 0 && <Output label="Files" text={problem.paths.join("\n")} />}
      {problem.output && <Output label="Output" text={problem.output} />}
    </div>
  );
}

interface ProblemProps {
  error: unknown;
  action?: ReactNode;
  /** Offers "Try again". */
  onRetry?: () => void;
}

/** Announces something that was thrown. It shows nothing while there is no error. */
export function Problem({ error, action, onRetry }: ProblemProps) {
  if (!error) return null;
  return (
    <div role="alert" className="flex gap-2 rounded-lg bg-removed px-3 py-2 text-left">
      <CircleX className="mt-[3px] text-failed" />
      <ProblemDetails problem={asApiError(error)} />
      {action}
      {onRetry && (
        <Button small onClick={() => onRetry()}>
          Try again
        </Button>
      )}
    </div>
  );
}
