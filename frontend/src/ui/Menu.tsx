import type { LucideIcon } from "lucide-react";
import { ContextMenu, DropdownMenu } from "radix-ui";
import { Fragment, type ReactElement } from "react";

export interface MenuAction {
  label: string;
  icon: LucideIcon;
  run: () => void;
}

interface MenuProps {
  /** Called only while the menu is open. A line is drawn between groups. */
  groups: () => MenuAction[][];
  children: ReactElement;
}

export const menuPanel =
  "z-40 max-h-[min(420px,var(--radix-popper-available-height))] min-w-48 overflow-y-auto card p-1 shadow-float outline-none";
export const menuItem =
  "flex cursor-pointer gap-2 rounded-md px-2 py-1.5 outline-none select-none data-highlighted:bg-selected";

/** Opens when its child is pressed. */
export function Menu({ groups, children }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className={menuPanel}>
          <Actions parts={DropdownMenu} groups={groups} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function RightClickMenu({ groups, children }: MenuProps) {
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild>{children}</ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content collisionPadding={8} className={menuPanel}>
          <Actions parts={ContextMenu} groups={groups} />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}

interface ActionsProps extends Pick<MenuProps, "groups"> {
  parts: Pick<typeof DropdownMenu, "Item" | "Separator">;
}

function Actions({ parts: { Item, Separator }, groups }: ActionsProps) {
  return groups().map((group, index) => (
    <Fragment key={index}>
      {index > 0 && <Separator className="-mx-1 my-1 border-t" />}
      {group.map(({ label, icon: Icon, run }) => (
        <Item key={label} className={`${menuItem} items-center`} onSelect={run}>
          <Icon className="text-soft" />
          {label}
        </Item>
      ))}
    </Fragment>
  ));
}
