import { asApiError } from "@sdk";
import { TriangleAlert } from "lucide-react";
import { Suspense, useState, type ReactNode } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { Button } from "./Button";
import { Empty, Loading } from "./Empty";
import { Dialog } from "./Dialog";

/** Keeps a fault in one pane from taking the others with it. */
export function PaneBoundary({ name, children }: { name: string; children: ReactNode }) {
  return (
    <ErrorBoundary
      fallbackRender={({ error, resetErrorBoundary }) => (
        <Empty
          icon={TriangleAlert}
          title={`Could not show ${name}`}
          action={
            <div className="flex gap-2">
              {!failedToLoad(error) && <Button onClick={() => resetErrorBoundary()}>Try again</Button>}
              <Button onClick={() => location.reload()}>Reload the window</Button>
            </div>
          }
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

/** A browser remembers a script that it could not fetch, so only a reload helps. */
function failedToLoad(error: unknown): boolean {
  return /imported module|module script|preload/.test(asApiError(error).message);
}

/** The same for dialogs, which have no place of their own to say so in. */
export function OverlayBoundary({ children }: { children: ReactNode }) {
  return (
    <ErrorBoundary FallbackComponent={BrokenOverlay}>
      <Suspense>{children}</Suspense>
    </ErrorBoundary>
  );
}

function BrokenOverlay({ error }: FallbackProps) {
  const [dismissed, setDismissed] = useState(false);
  if (dismissed) return null;
  return (
    <Dialog
      title="Could not show this dialog"
      description="Your agents and drafts are safe. It can open again after a reload."
      actions={<Button onClick={() => location.reload()}>Reload the window</Button>}
      onClose={() => setDismissed(true)}
    >
      <p className="font-mono text-small text-faint">{asApiError(error).message}</p>
    </Dialog>
  );
}
