import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton } from "./Button";
import { LevelIcon } from "./StatusIcon";
import { Message } from "./Message";
import { dismissToast, useToasts, type Toast } from "./toasts";

export function Toaster() {
  const toasts = useToasts();
  return (
    <section aria-label="Notifications" aria-live="polite" className="fixed right-4 bottom-24 z-20 w-[360px] space-y-2">
      {toasts.map((toast) => (
        <ToastCard key={toast.id} toast={toast} />
      ))}
    </section>
  );
}

function ToastCard({ toast: { id, level, title, lines = [], action } }: { toast: Toast }) {
  const [attended, setAttended] = useState(false);
  const stays = attended || level === "warning" || level === "error";
  useEffect(() => {
    if (stays) return;
    const timer = setTimeout(() => dismissToast(id), action ? 15_000 : 5_000);
    return () => clearTimeout(timer);
  }, [id, stays, action]);

  return (
    <div
      className="flex items-start gap-2 card py-2.5 pr-2 pl-3 shadow-float"
      onPointerEnter={() => setAttended(true)}
      onPointerLeave={() => setAttended(false)}
      onFocus={() => setAttended(true)}
      onBlur={() => setAttended(false)}
    >
      <LevelIcon level={level} className="mt-[5px]" />
      <div className="max-h-56 min-w-0 flex-1 overflow-y-auto py-0.5 whitespace-pre-wrap wrap-anywhere">
        <p className="font-medium">{title}</p>
        {lines.map((line, index) => (
          <p key={index} className="mt-0.5 text-small text-soft">
            <Message text={line} />
          </p>
        ))}
      </div>
      {action && (
        <Button
          small
          onClick={() => {
            dismissToast(id);
            action.run();
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton small icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
    </div>
  );
}
