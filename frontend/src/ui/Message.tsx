/** A message from the daemon, which puts a command to run in backticks. */
export function Message({ text }: { text: string }) {
  return text.split(/`(spinney [^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
