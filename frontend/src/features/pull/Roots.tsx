import { pullLook } from "@/state/pullFacts";
import { rootName } from "@/ui/roots";
import type { Agent, Publication } from "@sdk";
import clsx from "clsx";
import { FolderGit2 } from "lucide-react";
import { RadioGroup } from "radix-ui";
import { describeStep } from "./steps";
import { tones } from "./tones";

interface RootsProps {
  agent: Agent;
  roots: Publication[];
  chosen: string;
  onChoose: (root: string) => void;
}

/** Each repository with how it stands, and the choice of which to show. */
export function Roots({ agent, roots, chosen, onChoose }: RootsProps) {
  return (
    <RadioGroup.Root
      aria-label="Repository"
      value={chosen}
      onValueChange={onChoose}
      className="grid max-h-40 flex-none grid-cols-[repeat(auto-fit,minmax(140px,1fr))] gap-1 overflow-y-auto border-b p-2"
    >
      {roots.map((publication) => {
        const { root, pullRequest: pull } = publication;
        const { heading, tone } = describeStep(agent, publication, roots);
        const { Icon, colour } = pull ? pullLook(pull) : { Icon: FolderGit2, colour: "text-faint" };
        return (
          <RadioGroup.Item
            key={root}
            value={root}
            title={root}
            className="grid grid-cols-[14px_minmax(0,1fr)] items-center gap-x-2 rounded-lg px-2 py-1 text-left hover:bg-hover aria-checked:bg-raised aria-checked:inset-ring aria-checked:inset-ring-line-strong"
          >
            <Icon className={colour} />
            <span className="truncate font-medium">
              {rootName(root, agent.checkouts)} {pull && <span className="font-normal text-faint">#{pull.number}</span>}
            </span>{" "}
            <span className={clsx("col-start-2 truncate text-small", tones[tone].text)}>{heading}</span>
          </RadioGroup.Item>
        );
      })}
    </RadioGroup.Root>
  );
}
