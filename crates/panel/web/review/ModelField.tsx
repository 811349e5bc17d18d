import { useScene } from '../state/scene'

/** The model for another try. It is typed, since it may be a list. */
export function ModelField({ value, change }: { value: string; change(model: string): void }) {
  const { t } = useScene()
  return (
    <label>
      {t.retry.model}
      <input
        type="text"
        placeholder={t.retry.modelHint}
        value={value}
        onChange={({ target }) => change(target.value)}
      />
    </label>
  )
}
