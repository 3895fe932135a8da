import { CodeBlock } from "@/ui/CodeBlock";
import clsx from "clsx";
import { ErrorBoundary } from "react-error-boundary";
import ReactMarkdown, { type Components, type ExtraProps, type Options } from "react-markdown";
import gfm from "remark-gfm";
import { Link, webUrl } from "./Link";

const plugins = [gfm];
const laterPlugins: Options["rehypePlugins"] = [() => findDirections];
// No address reaches the page as it is: links and images, which alone have one, are drawn below.
const asWritten = (url: string) => url;

/** Each block runs the way of its own first letters. Marking those inside it too would hide their letters from it. */
function findDirections({ children }: NonNullable<ExtraProps["node"]>): void {
  for (const block of children) if (block.type === "element") block.properties.dir = "auto";
}

const usual: Components = {
  a: ({ href, children }) => <Link href={webUrl(href)}>{children}</Link>,
  code: ({ children }) => <code dir="ltr">{children}</code>,
  // Loading an image would tell its server that the text was read, and whatever its address holds.
  img: ({ src, alt }) => <Link href={webUrl(src)}>{alt ? `Image: ${alt}` : "Image"}</Link>,
  input: ({ checked }) => (
    <input type="checkbox" disabled checked={checked} aria-label={checked ? "Done" : "Not done"} />
  ),
  table: ({ children }) => (
    <div role="group" aria-label="Table" tabIndex={0} className="overflow-x-auto">
      <table dir="auto">{children}</table>
    </div>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /language-([^,]+)/.exec(String(code.properties.className))?.[1];
    return <CodeBlock code={text.replace(/\n$/, "")} language={language} />;
  },
};

interface ProseProps {
  text: string;
  /** They take the place of the usual ones. */
  components?: Components;
  className?: string;
}

/** Markdown that someone else wrote. HTML in it is shown as text, nothing is loaded, and links open outside. */
export function Prose({ text, components, className }: ProseProps) {
  return (
    <div className={clsx("prose", className)}>
      {/* Thousands of nested quotes or lists overflow the parser's stack. */}
      <ErrorBoundary resetKeys={[text]} fallback={<p className="whitespace-pre-wrap">{text}</p>}>
        <ReactMarkdown
          remarkPlugins={plugins}
          rehypePlugins={laterPlugins}
          components={{ ...usual, ...components }}
          urlTransform={asWritten}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
}
