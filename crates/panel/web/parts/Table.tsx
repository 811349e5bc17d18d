import type { ReactNode } from 'react'

/** `widths` are percentages. */
export function Table({ columns, widths, children }: { columns: string[]; widths: number[]; children: ReactNode }) {
  return (
    <table className="cg-table">
      <thead>
        <tr>{columns.map((column, index) => <th key={column} scope="col" style={{ width: `${widths[index]}%` }}>{column}</th>)}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  )
}
