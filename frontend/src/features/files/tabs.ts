import type { FileRef } from "@sdk";
import { moved, sameFile } from "./paths";

export interface Tabs {
  tabs: FileRef[];
  active?: FileRef;
  /** A file that was only glanced at. The next glance takes its tab. */
  glanced?: FileRef;
}

export function withTab({ tabs, active, glanced }: Tabs, file: FileRef, glance: boolean): Tabs {
  if (tabs.some((tab) => sameFile(tab, file))) {
    return { tabs, active: file, glanced: !glance && sameFile(glanced, file) ? undefined : glanced };
  }
  const replaced = glance ? tabs.findIndex((tab) => sameFile(tab, glanced)) : -1;
  if (replaced >= 0) return { tabs: tabs.with(replaced, file), active: file, glanced: file };
  const after = tabs.findIndex((tab) => sameFile(tab, active));
  return { tabs: tabs.toSpliced(after + 1, 0, file), active: file, glanced: glance ? file : glanced };
}

export function withoutTab({ tabs, active, glanced }: Tabs, file: FileRef): Tabs {
  const place = tabs.findIndex((tab) => sameFile(tab, file));
  return {
    tabs: tabs.filter((_, index) => index !== place),
    active: sameFile(active, file) ? (tabs[place + 1] ?? tabs[place - 1]) : active,
    glanced: sameFile(glanced, file) ? undefined : glanced,
  };
}

export function withMoved({ tabs, active, glanced }: Tabs, from: FileRef, to: FileRef): Tabs {
  const now = tabs.map((tab) => moved(tab, from, to));
  return {
    tabs: now.filter((tab, index) => now.findIndex((other) => sameFile(other, tab)) === index),
    active: active && moved(active, from, to),
    glanced: glanced && moved(glanced, from, to),
  };
}
