/** A form's field for one of some names. `none` words the empty choice. */
export function Choice({
  name,
  label,
  none,
  choices,
}: {
  name: string
  label: string
  none: string
  choices: string[]
}) {
  return (
    choices.length > 0 && (
      <label>
        {label}
        <select name={name}>
          <option value="">{none}</option>
          {choices.map(choice => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      </label>
    )
  )
}
