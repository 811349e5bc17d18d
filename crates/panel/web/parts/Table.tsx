import type { CSSProperties, ReactNode } from 'react'

/** `widths` are percentages. On a narrow page each row becomes a card, whose cells are named by the columns. */
export function Table({ columns, widths, children }: { columns: string[]; widths: number[]; children: ReactNode }) {
  const names: CSSProperties = Object.fromEntries(
    columns.map((column, index) => [`--cg-column-${index + 1}`, JSON.stringify(column)]),
  )
  return (
    <table className="cg-table" style={names}>
      <thead>
        <tr>
          {columns.map((column, index) => (
            <th key={column} scope="col" style={{ width: `${widths[index]}%` }}>
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  )
}
