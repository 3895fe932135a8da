import { lazy, Suspense } from "react";
import { CopyButton } from "./Copy";

const Highlighted = lazy(() => import("./Highlighted"));

export function CodeBlock({ code, language }: { code: string; language: string | undefined }) {
  return (
    <div className="group relative rounded-lg border bg-inset">
      <pre
        role="group"
        aria-label="Code"
        tabIndex={0}
        className="overflow-x-auto rounded-lg px-3 py-2.5 text-small/5 [tab-size:4]"
      >
        <code>
          <Suspense fallback={code}>{language ? <Highlighted code={code} language={language} /> : code}</Suspense>
        </code>
      </pre>
      <CopyButton
        text={code}
        label="Copy code"
        className="absolute top-2 right-2 bg-inset opacity-0 group-hover:opacity-100 focus-visible:opacity-100"
      />
    </div>
  );
}
