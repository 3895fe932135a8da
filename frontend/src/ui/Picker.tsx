import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { menuItem, menuPanel, type MenuAction } from "./Menu";

export interface Choice<T extends string> {
  value: T;
  label: string;
  detail?: string;
}

interface PickerProps<T extends string> {
  name: string;
  value: T | undefined;
  choices: Choice<T>[];
  onChange: (value: T) => void;
  /** Shown on the button in place of the chosen label. */
  text?: string;
  icon?: LucideIcon;
  note?: ReactNode;
  action?: MenuAction;
  onOpen?: () => void;
  /** For one that stands among fields, with no composer around it. */
  outlined?: boolean;
}

/** A quiet button that opens a list of choices, each with a line of explanation. */
export function Picker<T extends string>(props: PickerProps<T>) {
  const { name, value, choices, onChange, icon: Icon, note, action, onOpen, outlined } = props;
  const text = props.text ?? choices.find((choice) => choice.value === value)?.label ?? name;
  return (
    <DropdownMenu.Root modal={false} onOpenChange={(open) => open && onOpen?.()}>
      <DropdownMenu.Trigger
        aria-label={`${name}: ${text}`}
        className={clsx(
          "flex max-w-56 min-w-0 items-center gap-1.5 rounded-md hover:bg-selected hover:text-ink data-[state=open]:bg-selected",
          outlined ? "h-[30px] flex-none border px-2.5" : "h-7 px-2 text-soft",
        )}
      >
        {Icon && <Icon />}
        <span className="truncate">{text}</span>
        <ChevronDown className="size-3 text-faint" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="start" sideOffset={4} collisionPadding={8} className={`${menuPanel} max-w-96`}>
          <DropdownMenu.RadioGroup value={value}>
            {choices.map((choice) => (
              <DropdownMenu.RadioItem
                key={choice.value}
                value={choice.value}
                className={menuItem}
                onSelect={() => onChange(choice.value)}
              >
                <span className="min-w-0 flex-1 wrap-anywhere">
                  {choice.label}
                  {choice.detail && <span className="block text-small text-faint">{choice.detail}</span>}
                </span>
                <Check className={choice.value === value ? "mt-[3px] text-accent" : "invisible"} />
              </DropdownMenu.RadioItem>
            ))}
          </DropdownMenu.RadioGroup>
          {note && <DropdownMenu.Label className="px-2 py-1.5 text-small text-faint">{note}</DropdownMenu.Label>}
          {action && choices.length > 0 && <DropdownMenu.Separator className="-mx-1 my-1 border-t" />}
          {action && (
            <DropdownMenu.Item className={`${menuItem} items-center`} onSelect={action.run}>
              <action.icon className="text-soft" />
              {action.label}
            </DropdownMenu.Item>
          )}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
