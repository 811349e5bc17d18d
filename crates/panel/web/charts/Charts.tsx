import type { Charts as Figures } from '../api'
import { Fold, type Folding } from '../parts/Fold'
import { useScene } from '../state/scene'
import { Donut } from './Donut'
import { FlowChart } from './FlowChart'

export function Charts({ charts, ...folding }: Folding & { charts: Figures }) {
  const { t } = useScene()
  return (
    <Fold title={t.charts.title} {...folding}>
      <div className="cg-charts">
        <FlowChart days={charts.flow.days} />
        <Donut title={t.charts.status} shares={charts.status} labels={t.bucket} />
        <Donut title={t.charts.verdicts} shares={charts.verdicts} labels={t.verdict} />
      </div>
    </Fold>
  )
}
