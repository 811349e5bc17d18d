/** A sentence of ours, in which backticks mark a command. */
export function Prose({ children, className }: { children: string; className?: string }) {
  return (
    <p className={className}>
      {children.split(/`([^`]+)`/).map((part, index) =>
        index % 2 ? (
          <code key={index} className="cg-token">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </p>
  )
}

/** A sentence of the engine's, if there is one. It comes in the page's language. */
export function Told({ children, className }: { children?: string | null; className?: string }) {
  return children ? <Prose className={className}>{children}</Prose> : null
}
