import { bridge } from "@/state/bridge";
import { toastOnFailure } from "@/ui/toasts";
import { createContext, memo, use, type MouseEvent, type ReactNode } from "react";
import { ErrorBoundary } from "react-error-boundary";
import ReactMarkdown, { type Components, type ExtraProps, type Options } from "react-markdown";
import gfm from "remark-gfm";
import { CodeBlock } from "./CodeBlock";
import { FileLink } from "./FileLink";
import { fileInCode, fileInLink, safeUrl } from "./links";

const plugins = [gfm];
const laterPlugins: Options["rehypePlugins"] = [() => findDirections];
// No address reaches the page as it is: links and images, which alone have one, are drawn below.
const asWritten = (url: string) => url;
const InLink = createContext(false);

/** Each block runs the way of its own first letters. Marking those inside it too would hide their letters from it. */
function findDirections({ children }: NonNullable<ExtraProps["node"]>): void {
  for (const block of children) if (block.type === "element") block.properties.dir = "auto";
}

const components: Components = {
  a: ({ href = "", children }) => {
    const file = fileInLink(href);
    const inside = <InLink value>{children}</InLink>;
    return file ? <FileLink file={file}>{inside}</FileLink> : <Link href={safeUrl(href)}>{inside}</Link>;
  },
  code: ({ children }) => <InlineCode>{children}</InlineCode>,
  // Loading an image would tell its server that the reply was read, and whatever its address holds.
  img: ({ src = "", alt }) => <Link href={safeUrl(src)}>{alt ? `Image: ${alt}` : "Image"}</Link>,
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

/** An agent's Markdown. HTML in it is shown as text, nothing is loaded, links open outside, and files in the editor. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="prose">
      {/* Thousands of nested quotes or lists overflow the parser's stack. */}
      <ErrorBoundary resetKeys={[text]} fallback={<p className="whitespace-pre-wrap">{text}</p>}>
        <ReactMarkdown
          remarkPlugins={plugins}
          rehypePlugins={laterPlugins}
          components={components}
          urlTransform={asWritten}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});

function InlineCode({ children }: { children: ReactNode }) {
  const file = !use(InLink) && typeof children === "string" && fileInCode(children);
  const code = <code dir="ltr">{children}</code>;
  return file ? <FileLink file={file}>{code}</FileLink> : code;
}

function Link({ href, children }: { href: string; children: ReactNode }) {
  if (!href) return <span>{children}</span>;
  const openOutside = (event: MouseEvent) => {
    const native = bridge();
    if (!native || event.button > 1) return;
    event.preventDefault();
    toastOnFailure("Could not open the link", native.OpenLink(href));
  };
  return (
    <a
      href={href}
      title={href}
      target="_blank"
      rel="noopener noreferrer"
      draggable={false}
      onClick={openOutside}
      onAuxClick={openOutside}
    >
      {children}
    </a>
  );
}
