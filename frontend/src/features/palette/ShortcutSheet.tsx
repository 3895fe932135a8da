import { allCommands, allHints, type KeyHint } from "@/state/commands";
import { IconButton } from "@/ui/Button";
import { keysLabel } from "@/ui/keys";
import { foldText, matchWords, wordsOf } from "@/ui/matching";
import { Search, X } from "lucide-react";
import { Dialog } from "radix-ui";
import { useState } from "react";
import { close } from "./opened";
import { shortcutGroups } from "./shortcuts";

export function ShortcutSheet() {
  const [opener] = useState(document.activeElement);
  const [typed, setTyped] = useState("");
  const words = wordsOf(typed.replaceAll("+", " "));
  const wanted = ({ label, group, keys = [] }: Omit<KeyHint, "keys"> & { keys?: string[] }) =>
    matchWords(foldText([label, group, ...keys.map(keysLabel)].join(" ")), words);
  const groups = shortcutGroups(allCommands().filter(wanted), allHints().filter(wanted));
  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed top-[8vh] left-1/2 z-30 flex max-h-[84vh] w-[960px] max-w-[92vw] -translate-x-1/2 flex-col overflow-hidden card shadow-float outline-none"
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <div className="flex h-12 flex-none items-center gap-2.5 border-b pr-3 pl-5">
            <Dialog.Title className="mr-4 text-[15px] font-semibold">Keyboard shortcuts</Dialog.Title>
            <Search className="text-faint" />
            <input
              dir="auto"
              aria-label="Filter the shortcuts"
              placeholder="Filter by action or key"
              spellCheck={false}
              className="h-full min-w-0 flex-1 outline-none"
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            <IconButton icon={X} label="Close" onClick={close} />
          </div>
          <div role="group" aria-label="Shortcuts" tabIndex={0} className="overflow-y-auto px-5 pt-4 -outline-offset-2">
            <div className="columns-[360px] gap-x-10">
              {groups.map(({ name, shortcuts }) => (
                <section key={name} className="break-inside-avoid pb-4">
                  <h3 className="mb-1 border-b pb-1 font-semibold">{name}</h3>
                  <dl>
                    {shortcuts.map((shortcut, place) => (
                      <Row key={place} {...shortcut} />
                    ))}
                  </dl>
                </section>
              ))}
            </div>
            <p role="status" className="pb-4 text-soft empty:hidden">
              {groups.length === 0 && "No shortcut matches. The palette also has the actions that have no key."}
            </p>
          </div>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Row({ label, keys }: KeyHint) {
  return (
    <div className="flex items-baseline justify-between gap-4 py-1">
      <dt className="text-soft">{label}</dt>
      <dd className="flex max-w-3/5 flex-none flex-wrap justify-end gap-1">
        {keys.map((each) => (
          <kbd key={each} className="min-w-5 rounded border bg-inset px-1.5 text-center font-sans text-small">
            {keysLabel(each)}
          </kbd>
        ))}
      </dd>
    </div>
  );
}
