import { toastOnFailure } from "@/ui/toasts";
import type { ComponentProps, MouseEvent } from "react";
import { bridge } from "./bridge";

/** The address, or "" if it is not that of a web page. */
export function webUrl(url = ""): string {
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).href : "";
}

/** Opens a web page in the user's browser. */
export function openLink(url: string): void {
  const [native, href] = [bridge(), webUrl(url)];
  if (!href) return;
  if (native) toastOnFailure("Could not open the link", native.OpenLink(href));
  else open(href, "_blank", "noopener,noreferrer");
}

/** A link that opens outside the window. The caller vouches for the address; with none, it is only text. */
export function Link({ href, children, ...rest }: ComponentProps<"a">) {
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
      {...rest}
    >
      {children}
    </a>
  );
}
