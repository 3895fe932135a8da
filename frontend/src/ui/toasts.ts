import { asApiError } from "@sdk";
import { create } from "zustand";

export interface Toast {
  id: number;
  level: "done" | "info" | "warning" | "error";
  title: string;
  lines?: string[];
  /** What it is about, so that it can be withdrawn when that changes. */
  subject?: string;
  action?: { label: string; run: () => void };
}

const maxToasts = 3;
let lastId = 0;

export const useToasts = create<Toast[]>(() => []);

export function showToast(toast: Omit<Toast, "id">): void {
  useToasts.setState((toasts) => [...toasts, { ...toast, id: ++lastId }].slice(-maxToasts), true);
}

export function dismissToast(id: number): void {
  useToasts.setState((toasts) => toasts.filter((toast) => toast.id !== id), true);
}

export function withdrawToasts(subject: string): void {
  useToasts.setState((toasts) => toasts.filter((toast) => toast.subject !== subject), true);
}

/** Runs an action that has no form of its own to show a failure in. */
export function toastOnFailure(title: string, action: Promise<unknown>): void {
  action.catch((thrown: unknown) => showFailure(title, thrown));
}

export function showFailure(title: string, thrown: unknown): void {
  const { message, paths, output } = asApiError(thrown);
  const unnamed = paths.filter((path) => !message.includes(path));
  showToast({ level: "error", title, lines: [message, ...unnamed, ...(output ? [output] : [])] });
}
