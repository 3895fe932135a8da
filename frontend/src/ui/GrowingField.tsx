import clsx from "clsx";
import { useImperativeHandle, useLayoutEffect, useRef, type ComponentProps } from "react";

/** A text area that is as tall as its text. WebKitGTK has no field-sizing. */
export function GrowingField({ ref, className, ...rest }: ComponentProps<"textarea"> & { value: string }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useImperativeHandle<HTMLTextAreaElement | null, HTMLTextAreaElement | null>(ref, () => field.current);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    // Giving up its room, even to be measured, would move whatever is scrolled to its end nearby.
    element.style.marginBottom = "100vh";
    element.style.height = "auto";
    const borders = element.offsetHeight - element.clientHeight;
    if (rest.value) element.style.height = `${element.scrollHeight + borders}px`;
    element.style.marginBottom = "";
  }, [rest.value]);
  return <textarea ref={field} dir="auto" className={clsx("block w-full resize-none", className)} {...rest} />;
}
