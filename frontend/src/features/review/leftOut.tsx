import { count, listed } from "@/ui/format";
import { fileId, rootNames } from "@/ui/roots";
import { LevelIcon } from "@/ui/StatusIcon";
import type { Checkout, Skipped } from "@sdk";

export function NotIsolatedRoots({ checkouts }: { checkouts: Checkout[] }) {
  const names = rootNames(checkouts.map(({ root }) => root));
  const exposed = checkouts.filter(({ notIsolated }) => notIsolated).map(({ root }) => names.get(root) ?? root);
  if (exposed.length === 0) return null;
  return (
    <p className="flex flex-none gap-2 border-t bg-needs-you-wash px-4 py-1.5 text-small">
      <LevelIcon level="warning" className="mt-0.5" />
      <span className="min-w-0 wrap-anywhere">
        <strong className="font-semibold">
          {listed(exposed)} {exposed.length > 1 ? "are" : "is"} not isolated.
        </strong>{" "}
        <span className="text-soft">Outside a repository, the agent edits your own files, with no diff or undo.</span>
      </span>
    </p>
  );
}

/** What is missing from a whole root, such as work that is still on a host, is said outright. Single paths are folded away. */
export function SkippedPaths({ skipped, checkouts }: { skipped: Skipped[]; checkouts: Checkout[] }) {
  const whole = skipped.filter(({ path }) => path === ".");
  return (
    <>
      {whole.map(({ root, reason }) => (
        <p key={root + reason} className="flex flex-none gap-2 border-t bg-needs-you-wash px-4 py-1.5 text-small">
          <LevelIcon level="warning" className="mt-0.5" />
          <span className="min-w-0 wrap-anywhere">{reason}</span>
        </p>
      ))}
      <SinglePaths skipped={skipped.filter((file) => !whole.includes(file))} checkouts={checkouts} />
    </>
  );
}

function SinglePaths({ skipped, checkouts }: { skipped: Skipped[]; checkouts: Checkout[] }) {
  if (skipped.length === 0) return null;
  const names = rootNames(checkouts.map(({ root }) => root));
  return (
    <details className="flex-none border-t bg-needs-you-wash px-4 py-1.5 text-small">
      <summary className="cursor-pointer">{count(skipped.length, "path")} left out of this diff and of Apply</summary>
      <ul tabIndex={0} className="mt-1 max-h-32 overflow-y-auto wrap-anywhere">
        {skipped.map((file) => (
          <li key={fileId(file)}>
            {names.size > 1 && `${names.get(file.root) ?? file.root}: `}
            <code>{file.path}</code> <span className="text-soft">{file.reason}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
