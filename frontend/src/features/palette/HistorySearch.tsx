import { count } from "@/ui/format";
import { ListDialog } from "@/ui/ListDialog";
import { Ellipsis, TextSearch } from "lucide-react";
import { useState } from "react";
import { matchChoice } from "./choices";
import { Legend } from "./Legend";
import { close } from "./opened";
import { useMatches } from "./useMatches";

const pageSize = 40;

/** Offered again next time, since one search often leads to several matches. */
const last = { typed: "" };

function remember(typed: string): void {
  last.typed = typed;
}

export function HistorySearch({ first = last.typed }: { first?: string }) {
  const [typed, setTyped] = useState(first);
  const { matches, loading, error, more } = useMatches(typed, pageSize);
  // Named by their places, so that the choice stays put when "Show more" becomes the next match.
  const choices = matches.map((match, place) => ({ ...matchChoice(match, loading), id: String(place) }));
  if (more) {
    const content = (
      <>
        <Ellipsis className="text-soft" />
        Show more
      </>
    );
    choices.push({ id: String(matches.length), content, run: more, keepsOpen: true });
  }
  return (
    <ListDialog
      wide
      title="Search all history"
      placeholder="Search all history"
      icon={TextSearch}
      typed={typed}
      onTyped={setTyped}
      groups={[{ choices }]}
      loading={loading}
      error={error}
      empty={
        typed.trim()
          ? "Nothing holds all of these words. Try fewer, or a part of one."
          : "Finds words in titles, messages, thoughts, commands, paths and output, in archived agents too."
      }
      footer={
        <>
          <Legend keys={{ Enter: "Open", "Mod+Enter": "Open beside" }} />
          <span aria-live="polite" className="ml-auto text-faint">
            {matches.length > 0 && `${more ? "The first " : ""}${count(matches.length, "match", "matches")}`}
          </span>
        </>
      }
      onClose={() => {
        remember(typed);
        close();
      }}
    />
  );
}
