// What the work is worth. Each figure opens the results that it counts.

import type { CountedResult, Figures, Stats as Answer, StatsBy } from '../api'
import { Fold, type Folding } from '../parts/Fold'
import { readStats } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'
import { useKept } from '../state/stored'
import { counts, type Figure, measures } from './figures'
import { Results } from './Results'

const GROUPINGS: StatsBy[] = ['model', 'project', 'source']

/** `opened` is the figure whose results are listed. */
type Choice = { since: string; by?: StatsBy; opened?: { group: string; figure: string } }

type GroupProps = {
  title: string
  figures: Figures
  results?: CountedResult[]
  opened?: string
  open(figure?: string): void
}

function Group({ title, figures, results, opened, open }: GroupProps) {
  const { t } = useScene()
  const counted = counts(t, figures)
  const measured = measures(t, figures)
  const shown = [...counted, ...measured].find(({ key }) => key === opened)
  const button = ({ key, words }: Figure) => (
    <button
      key={key}
      type="button"
      className="cg-chip"
      aria-pressed={key === opened}
      onClick={() => open(key === opened ? undefined : key)}
    >
      {words}
    </button>
  )
  return (
    <div className="cg-figures" role="group" aria-label={title}>
      <h3>{title}</h3>
      <div className="cg-counts">{counted.map(button)}</div>
      {measured.map(button)}
      {shown && results && <Results key={shown.key} results={results.filter(shown.includes)} />}
    </div>
  )
}

function Body() {
  const { t, version } = useScene()
  const [{ since, by, opened }, choose] = useKept<Choice>('stats', { since: '30d' })
  const list = opened !== undefined
  const subject = [since, by].join()
  const read = async () => {
    const outcome = await readStats({ since, by, list })
    return outcome.trouble ? outcome : { value: { ...outcome.value, subject } }
  }
  const {
    value: latest,
    trouble,
    isCurrent,
  } = useLive<Answer & { subject: string }>(['stats', since, by, list, t.locale], read, version)
  // The figures of another period or grouping would stand under the wrong label.
  const value = latest?.subject === subject ? latest : undefined
  const periods = { '12h': t.time.hours(12), '7d': t.time.days(7), '30d': t.time.days(30), '90d': t.time.days(90) }
  const group = (key: string, title: string, figures: Figures, results?: CountedResult[]) => (
    <Group
      key={key}
      title={title}
      figures={figures}
      results={results}
      opened={opened?.group === key ? opened.figure : undefined}
      open={figure => choose({ since, by, opened: figure === undefined ? undefined : { group: key, figure } })}
    />
  )
  const unpriced = value?.total.cost?.unpriced?.map(model => (model === 'unknown' ? t.cost.unknown : model))
  return (
    <div className="cg-stats" aria-busy={!isCurrent}>
      <div className="cg-views">
        <select
          aria-label={t.stats.period}
          value={since}
          onChange={({ target }) => choose({ since: target.value, by })}
        >
          {Object.entries(periods).map(([period, words]) => (
            <option key={period} value={period}>
              {words}
            </option>
          ))}
        </select>
        <select
          aria-label={t.stats.groupBy}
          value={by ?? ''}
          onChange={({ target }) => choose({ since, by: GROUPINGS.find(grouping => grouping === target.value) })}
        >
          <option value="">{t.stats.ungrouped}</option>
          {GROUPINGS.map(grouping => (
            <option key={grouping} value={grouping}>
              {t.stats.by[grouping]}
            </option>
          ))}
        </select>
      </div>
      {trouble && <p className="cg-problem">{trouble.message}</p>}
      {value?.total.results === 0 && <p className="cg-quiet">{t.stats.empty}</p>}
      {value && value.total.results > 0 && group('total', t.stats.total, value.total, value.results)}
      {value?.groups.map(figures =>
        group(
          `group:${figures.name ?? ''}`,
          figures.name ?? t.stats.nameless[value.by ?? 'project'],
          figures,
          value.results?.filter(result => result.group === figures.name),
        ),
      )}
      {unpriced && <p className="cg-quiet">{t.cost.lacks(unpriced.join(', '))}</p>}
    </div>
  )
}

/** The figures are read only while the section is open. */
export function Stats(folding: Folding) {
  const { t } = useScene()
  return (
    <Fold title={t.stats.title} {...folding}>
      <Body />
    </Fold>
  )
}
