/** A form's field for one of some names. `none` words the empty choice. */
export function Choice({
  name,
  label,
  none,
  choices,
  value,
  change,
}: {
  name: string
  label: string
  none: string
  choices: string[]
  value?: string
  change?(value: string): void
}) {
  return (
    choices.length > 0 && (
      <label>
        {label}
        <select name={name} value={value} onChange={({ target }) => change?.(target.value)}>
          <option value="">{none}</option>
          {choices.map(choice => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      </label>
    )
  )
}
