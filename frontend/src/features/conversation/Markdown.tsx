import { Link } from "@/state/Link";
import { Prose } from "@/state/Prose";
import { createContext, memo, use, type ReactNode } from "react";
import type { Components } from "react-markdown";
import { FileLink } from "./FileLink";
import { fileInCode, fileInLink, safeUrl } from "./links";

const InLink = createContext(false);

const components: Components = {
  a: ({ href = "", children }) => {
    const file = fileInLink(href);
    const inside = <InLink value>{children}</InLink>;
    return file ? <FileLink file={file}>{inside}</FileLink> : <Link href={safeUrl(href)}>{inside}</Link>;
  },
  code: ({ children }) => <InlineCode>{children}</InlineCode>,
};

/** An agent's Markdown. The files that it names open in the editor. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <Prose text={text} components={components} />;
});

function InlineCode({ children }: { children: ReactNode }) {
  const file = !use(InLink) && typeof children === "string" && fileInCode(children);
  const code = <code dir="ltr">{children}</code>;
  return file ? <FileLink file={file}>{code}</FileLink> : code;
}
