import { asApiError } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { Suspense, type ReactNode } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Button } from "./Button";
import { Empty, Loading } from "./Empty";

/** Keeps a fault in one pane from taking the others with it. */
export function PaneBoundary({ name, children }: { name: string; children: ReactNode }) {
  return (
    <ErrorBoundary
      fallbackRender={({ error }) => (
        <Empty
          icon={TriangleAlert}
          title={`Could not show ${name}`}
          action={<Button onClick={() => location.reload()}>Reload</Button>}
        >
          <p>Your agents and drafts are safe.</p>
          <p className="mt-1 font-mono text-small text-faint">{asApiError(error).message}</p>
        </Empty>
      )}
    >
      <Suspense fallback={<Loading label={`Loading ${name}`} />}>{children}</Suspense>
    </ErrorBoundary>
  );
}
