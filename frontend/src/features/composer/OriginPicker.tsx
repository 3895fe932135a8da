import { api } from "@/state/connection";
import { openForgeSignIn } from "@/state/forges";
import { Age } from "@/ui/Age";
import { Button } from "@/ui/Button";
import { Message } from "@/ui/Message";
import { Picker } from "@/ui/Picker";
import { rootNames } from "@/ui/roots";
import { Segments } from "@/ui/Segments";
import { asApiError, type OriginChoice, type OriginKind, type Workspace } from "@sdk";
import { useQuery } from "@tanstack/react-query";
import { CircleDot, Folder, GitBranch, GitPullRequest, GitPullRequestDraft } from "lucide-react";
import { useState } from "react";
import { searchOrigins, shortName } from "./origins";
import { PickerPanel } from "./PickerPanel";
import { chooseOrigin, useStartChoices } from "./start";
import { Suggestions, useSuggestions } from "./Suggestions";
import { SuggestionSearch } from "./SuggestionSearch";

export const originIcons = { pull_request: GitPullRequest, branch: GitBranch, issue: CircleDot };

const plurals = { pull_request: "Pull requests", branch: "Branches", issue: "Issues" };
const kinds = (["pull_request", "branch", "issue"] as const).map((value) => ({ value, label: plurals[value] }));
const freshMs = 30_000;

/** Picks a pull request, a remote's branch or an issue to start from. Nobody is contacted until it is opened. */
export function OriginPicker({ workspace }: { workspace: Workspace }) {
  const [open, setOpen] = useState(false);
  const { origin } = useStartChoices(workspace.id);
  return (
    <PickerPanel
      name="Start from"
      icon={originIcons[origin?.kind ?? "pull_request"]}
      text={origin ? shortName(origin) : "PR, branch or issue"}
      align="end"
      wide
      open={open}
      onOpenChange={setOpen}
    >
      <OriginSearch workspace={workspace} first={origin?.kind ?? "pull_request"} close={() => setOpen(false)} />
    </PickerPanel>
  );
}

function OriginSearch({ workspace, first, close }: { workspace: Workspace; first: OriginKind; close: () => void }) {
  const [kind, setKind] = useState(first);
  const [search, setSearch] = useState("");
  const [root, setRoot] = useState<string>();
  const roots = [...rootNames(workspace.roots.filter((each) => !workspace.notIsolated?.includes(each)))];
  const { data, error, isPending } = useQuery({
    queryKey: ["origins", workspace.id, kind, root],
    queryFn: () => api().origins(workspace.id, kind, root),
    staleTime: ({ state }) => (state.data?.error ? 0 : freshMs),
  });
  const list = useSuggestions(searchOrigins(data?.origins ?? [], kind, search, root), kind + search);
  const problem = error ? asApiError(error) : data?.error;
  const plural = plurals[kind].toLowerCase();
  const pick = (origin: OriginChoice) => {
    chooseOrigin(workspace.id, origin);
    close();
  };
  const signIn = () => {
    close();
    openForgeSignIn(data?.error?.forge);
  };
  return (
    <>
      <SuggestionSearch
        label="Pull request, branch or issue"
        placeholder={`Search ${plural}, or paste a link`}
        expanded={list.options.length > 0}
        value={search}
        onChange={setSearch}
        list={list}
        onPick={pick}
      />
      <div className="flex items-center justify-between gap-2 px-2 pt-2 pb-1">
        <Segments label="Kind" value={kind} segments={kinds} onChange={setKind} />
        {roots.length > 1 && (
          <Picker
            name="Repository"
            icon={Folder}
            value={root ?? data?.origins[0]?.root ?? roots[0]?.[0]}
            choices={roots.map(([value, label]) => ({ value, label }))}
            onChange={setRoot}
          />
        )}
      </div>
      <Suggestions label={plurals[kind]} list={list} onPick={pick} className="max-h-72 overflow-y-auto p-1">
        {(choice) => <OriginRow choice={choice} />}
      </Suggestions>
      {list.options.length === 0 && !problem && (
        <p role="status" className="px-3 pt-2 pb-3 text-faint">
          {isPending ? `Looking for ${plural}…` : search.trim() ? "Nothing matches." : `There are no open ${plural}.`}
        </p>
      )}
      {problem && (
        <div role="alert" className="mt-1 flex items-start gap-2 border-t px-3 py-2 text-small text-soft">
          <p className="min-w-0 flex-1 wrap-anywhere">
            <Message text={problem.message} />
          </p>
          {(problem.code === "forge_login" || problem.code === "unknown_forge") && (
            <Button small onClick={signIn}>
              {problem.code === "forge_login" ? "Sign in" : "Add a forge"}
            </Button>
          )}
        </div>
      )}
    </>
  );
}

function OriginRow({ choice }: { choice: OriginChoice }) {
  const { kind, title, author, draft, updatedAt } = choice;
  const Icon = draft ? GitPullRequestDraft : originIcons[kind];
  const detail = [kind !== "branch" && shortName(choice), draft && "Draft", author].filter(Boolean).join(" · ");
  return (
    <>
      <Icon className="mt-[3px] text-faint" />
      <span className="min-w-0 flex-1">
        <span className="block truncate">{title}</span>
        {detail && <span className="block truncate text-small text-faint">{detail}</span>}
      </span>
      {updatedAt && <Age time={updatedAt} className="flex-none text-small text-faint" />}
    </>
  );
}
