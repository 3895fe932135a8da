import { LevelIcon } from "./StatusIcon";

/** It shows nothing while there are none. */
export function Warnings({ warnings = [] }: { warnings?: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <div className="space-y-1 rounded-lg bg-needs-you-wash px-3 py-2 text-left">
      {warnings.map((warning, index) => (
        <p key={index} className="flex gap-2">
          <LevelIcon level="warning" className="mt-[3px]" />
          <span className="min-w-0 wrap-anywhere">{warning}</span>
        </p>
      ))}
    </div>
  );
}
