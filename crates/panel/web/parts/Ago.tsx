import { useScene } from '../state/scene'
import { ago, exact } from '../strings/format'

export function Ago({ at }: { at: number }) {
  const { t, now } = useScene()
  return <time title={exact(t, at)}>{ago(t, now, at)}</time>
}
