import type { Publication, PullRequest } from "@sdk";
import clsx from "clsx";
import { stagesOf } from "./stages";
import { tones } from "./tones";

export function StageTrack({ publication, pull }: { publication: Publication; pull: PullRequest }) {
  return (
    <dl aria-label="Progress" className="grid grid-cols-4 gap-1.5">
      {stagesOf(publication, pull).map(({ name, text, tone }) => (
        <div
          key={name}
          className={clsx("min-w-0 before:mb-1.5 before:block before:h-[3px] before:rounded-full", tones[tone].bar)}
        >
          <dt className="text-small text-faint">{name}</dt>
          <dd title={text} className={clsx("truncate font-medium @max-md:text-small", tones[tone].text)}>
            {text}
          </dd>
        </div>
      ))}
    </dl>
  );
}
