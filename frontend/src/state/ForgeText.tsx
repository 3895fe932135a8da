import { Age } from "@/ui/Age";
import type { ForgeComment } from "@sdk";
import { memo, type ReactNode } from "react";
import { Link, webUrl } from "./Link";
import { Prose } from "./Prose";
import { withoutMarks } from "./pullFacts";

/** Markdown from a forge, where a line that ends is shown as ending. */
export const ForgeText = memo(function ForgeText({ text }: { text: string }) {
  const shown = withoutMarks(text);
  return shown && <Prose text={shown} className="text-base [&_:is(h1,h2)]:text-prose [&_p]:whitespace-pre-line" />;
});

/** One comment under its author's name. Their initial stands for their picture, which would have to be loaded. */
export function CommentView({ comment, children }: { comment: ForgeComment; children?: ReactNode }) {
  const { author, body, url, createdAt } = comment;
  return (
    <div className="grid grid-cols-[20px_minmax(0,1fr)] gap-x-2.5">
      <span
        aria-hidden
        className="row-span-2 grid size-5 place-items-center rounded-full bg-selected text-tiny font-semibold text-soft uppercase select-none"
      >
        {/^./u.exec(author)?.[0]}
      </span>
      <p className="flex min-w-0 items-center gap-1.5">
        <bdi className="truncate font-medium">{author}</bdi>
        {children}
        <span className="ml-auto flex-none text-small text-faint">
          <Link href={webUrl(url)} className="hover:text-ink hover:underline">
            <Age time={createdAt} />
          </Link>
        </span>
      </p>
      <ForgeText text={body} />
    </div>
  );
}
