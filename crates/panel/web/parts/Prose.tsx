/** A sentence of ours, in which backticks mark a command. */
export function Prose({ children, className }: { children: string; className?: string }) {
  return <p className={className}>{children.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index} className="cg-token">{part}</code> : part))}</p>
}
