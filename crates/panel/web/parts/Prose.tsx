import { useScene } from '../state/scene'
import { word } from '../strings/sentences'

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

/** A sentence of the engine's, in the page's language. */
export function Told({ children, className }: { children?: string | null; className?: string }) {
  const { t } = useScene()
  return children ? <Prose className={className}>{word(t, children)}</Prose> : null
}
