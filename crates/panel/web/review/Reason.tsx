import { Told } from '../parts/Prose'
import { useScene } from '../state/scene'
import { Plain, withoutColours } from './Plain'

/** A reason of the engine's. The lines after its first quote a command's output, which keeps its lines. */
export function Reason({ children, className }: { children?: string | null; className?: string }) {
  const { t } = useScene()
  const [sentence, ...output] = children?.split('\n') ?? []
  return (
    <>
      <Told className={className}>{sentence}</Told>
      {output.length > 0 && (
        <Plain label={t.page.output} fromEnd>
          {withoutColours(output.join('\n'))}
        </Plain>
      )}
    </>
  )
}
