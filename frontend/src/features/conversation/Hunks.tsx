const lineColours: Record<string, string> = {
  "+": "bg-added",
  "-": "bg-removed",
  "@": "text-faint",
  "\\": "text-faint",
};

/** The lines of unified diff hunks. Their numbers are left out, since a harness may count them from an excerpt. */
export function Hunks({ label, lines }: { label: string; lines: string[] }) {
  return (
    <pre role="group" aria-label={label} tabIndex={0} className="max-h-72 overflow-auto text-small/5">
      <code className="grid w-max min-w-full">
        {lines.map((line, index) =>
          index === 0 && line.startsWith("@@") ? null : (
            <span key={index} className={`px-2.5 ${lineColours[line.charAt(0)] ?? ""}`}>
              {line.startsWith("@@") ? "⋯" : `${line.charAt(0)} ${line.slice(1)}`}
            </span>
          ),
        )}
      </code>
    </pre>
  );
}
