import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent } from "react";

const looks = {
  primary: "border-accent bg-accent text-on-accent enabled:hover:brightness-90",
  danger: "border-failed bg-failed text-on-accent enabled:hover:brightness-90",
  plain: "bg-raised enabled:hover:border-line-strong enabled:hover:bg-hover",
  quiet: "border-transparent text-soft enabled:hover:bg-selected enabled:hover:text-ink",
};
const common = "inline-flex flex-none items-center justify-center rounded-md border select-none disabled:opacity-45";

interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
  small?: boolean;
  /** It takes no clicks for now, but unlike a disabled button keeps the keyboard's focus. */
  busy?: boolean;
}

export function Button({
  look = "plain",
  icon: Icon,
  small,
  busy,
  onClick,
  className,
  children,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      className={clsx(
        common,
        "gap-1.5 font-medium whitespace-nowrap focus-visible:outline-offset-1 aria-disabled:cursor-progress! aria-disabled:opacity-60!",
        small ? "h-6 px-2 text-small" : "h-[30px] px-2.5",
        looks[look],
        className,
      )}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** For an answer whose place the next question takes, where the second half of a double click would answer it unread. */
export function onSingleClick(run: () => void): (event: MouseEvent) => void {
  return ({ detail }) => {
    if (detail <= 1) run();
  };
}

interface IconButtonProps extends Omit<ButtonProps, "children" | "busy"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ look = "quiet", icon: Icon, label, small, className, ...rest }: IconButtonProps) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx(
        common,
        "focus-visible:outline-offset-1 aria-pressed:bg-selected aria-pressed:text-ink",
        small ? "size-6" : "size-7",
        looks[look],
        className,
      )}
      {...rest}
    >
      <Icon />
    </button>
  );
}
