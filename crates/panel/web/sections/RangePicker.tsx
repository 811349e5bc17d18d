// The heading of all that the range applies to.

import { SegmentedControl } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Range } from '../api'
import { useScene } from '../state/scene'
import type { Select } from '../state/selection'

const RANGES: Range[] = ['today', '7d', 'all']

export function RangePicker({ range, select }: { range: Range; select: Select }) {
  const { t } = useScene()
  const options = RANGES.map(value => ({ value, label: t.range[value] }))
  return (
    <div className="cg-overview">
      <h2>{t.inbox.overview}</h2>
      <SegmentedControl
        id="cg-range"
        label={t.header.range}
        value={range}
        options={options}
        onChange={next => select({ range: next, q: '' })}
      />
    </div>
  )
}
