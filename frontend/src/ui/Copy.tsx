import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "./Button";
import { showToast, toastOnFailure } from "./toasts";

/** For a menu or a command, which has no button to show that it worked. */
export function copyText(name: string, text: string): void {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    showToast({ level: "done", title: `Copied the ${name}`, lines: [text] });
  };
  toastOnFailure("Could not copy", copy());
}

export function CopyButton({ text, label, className }: { text: string; label: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  };
  return (
    <IconButton
      small
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      className={className}
      onClick={() => toastOnFailure("Could not copy", copy())}
    />
  );
}

/** A command or a path for the user to take elsewhere. */
export function Copyable({ text, label = "Copy command" }: { text: string; label?: string }) {
  return (
    <div className="flex items-start gap-3 rounded-md border bg-inset py-1 pr-1 pl-2.5 text-left">
      <code className="min-w-0 flex-1 py-[3px] text-small text-ink wrap-anywhere">{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
