import { Checkbox } from "@/ui/Checkbox";
import { branchName } from "@/ui/format";
import { FilePath } from "@/ui/labels";
import { fileId, rootNames } from "@/ui/roots";
import type { FileRef, MovePreview } from "@sdk";
import { Ban, Check, GitBranch, MessageSquare, Split, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { describeConversation, describeFamily, describeMemory, describeWork } from "./wording";

export function Part({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-1.5 pt-1">
      <div className="flex h-5 items-center justify-between gap-2">
        <h3 className="truncate font-semibold">{title}</h3>
        <span className="-mr-2 flex">{action}</span>
      </div>
      {children}
    </section>
  );
}

interface LeftBehindProps {
  preview: MovePreview;
  from: string;
  include: FileRef[];
  onInclude: (include: FileRef[]) => void;
}

const row = "flex min-h-7 items-center gap-1 pr-2.5 pl-1";

/** The files that stay unless they are chosen, and those that cannot go at all. */
export function LeftBehind({ preview: { roots }, from, include, onInclude }: LeftBehindProps) {
  const names = rootNames(roots.map(({ root }) => root));
  const shown = (root: string, path: string) => (roots.length > 1 ? `${names.get(root) ?? root}/${path}` : path);
  const ignored = roots.flatMap(({ root, ignored }) => ignored.map((file) => ({ ...file, root })));
  const skipped = roots.flatMap(({ root, skipped }) => skipped.map((file) => ({ ...file, root })));
  const title = `Stays on ${from}`;
  if (ignored.length + skipped.length === 0) {
    return (
      <Part title={title}>
        <p className="text-soft">Nothing. It has no files that git ignores.</p>
      </Part>
    );
  }
  const chosen = new Set(include.map(fileId));
  return (
    <Part title={title}>
      {ignored.some(({ carried }) => !carried) && (
        <p className="text-soft">Git ignores these. Tick any that it needs; they may hold secrets.</p>
      )}
      <ul tabIndex={0} aria-label="Files" className="max-h-36 divide-y overflow-y-auto rounded-md border bg-inset">
        {skipped.map(({ root, path, reason }) => (
          <li key={fileId({ root, path })} className={row}>
            <Ban className="mx-[5px] text-needs-you" />
            <FilePath path={shown(root, path)} />
            <span title={reason} className="ml-auto min-w-16 shrink-[9] truncate pl-2 text-small text-needs-you">
              {reason}
            </span>
          </li>
        ))}
        {ignored
          .toSorted((a, b) => Number(a.carried) - Number(b.carried))
          .map(({ root, path, carried }) => {
            const [id, name] = [fileId({ root, path }), shown(root, path)];
            const toggle = (checked: boolean) =>
              onInclude(checked ? [...include, { root, path }] : include.filter((other) => fileId(other) !== id));
            return (
              <li key={id} className={row}>
                {carried ? (
                  <Check className="mx-[5px] text-done" />
                ) : (
                  <Checkbox label={`Take ${name}`} checked={chosen.has(id)} onChange={toggle} />
                )}
                <code title={name} className="truncate text-small">
                  {name}
                </code>
                <span className="ml-auto flex-none pl-2 text-small text-faint">
                  {carried ? "Goes: the repository lists it" : chosen.has(id) ? "Goes" : "Stays"}
                </span>
              </li>
            );
          })}
      </ul>
    </Part>
  );
}

export function Carried({ preview }: { preview: MovePreview }) {
  const { roots } = preview;
  const names = rootNames(roots.map(({ root }) => root));
  const family = describeFamily(preview);
  return (
    <Part title="Goes with it">
      <ul className="space-y-1.5">
        {roots.map((root) => (
          <Line
            key={root.root}
            icon={GitBranch}
            detail={[roots.length > 1 && names.get(root.root), branchName(root.branch)].filter(Boolean).join(" · ")}
          >
            {describeWork(root)}
          </Line>
        ))}
        <Line icon={MessageSquare} detail={describeMemory(preview)}>
          {describeConversation(preview)}
        </Line>
        {family && <Line icon={Split}>{family}</Line>}
      </ul>
    </Part>
  );
}

export function Line({ icon: Icon, detail, children }: { icon: LucideIcon; detail?: string; children: ReactNode }) {
  return (
    <li className="flex gap-2.5">
      <Icon className="mt-[3px] text-faint" />
      <span className="min-w-0">
        {children}
        {detail && <span className="block text-small text-faint">{detail}</span>}
      </span>
    </li>
  );
}
