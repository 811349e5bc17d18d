// All that one answer of the server holds.

import { useId } from 'react'
import type { Answer, List } from './api'
import { Charts } from './charts/Charts'
import { Inbox } from './inbox/Inbox'
import { alertsOf } from './inbox/items'
import { Finished, Paused } from './inbox/Lately'
import { Notes } from './notes/Notes'
import { PausedNotice } from './sections/Alerts'
import { Costs } from './sections/Costs'
import { Decisions } from './sections/Decisions'
import { Deliveries } from './sections/Deliveries'
import { FirstRun } from './sections/FirstRun'
import { Kpis } from './sections/Kpis'
import { MergeQueues } from './sections/MergeQueues'
import { Projects } from './sections/Projects'
import { RangePicker } from './sections/RangePicker'
import { Schedules } from './sections/Schedules'
import { Sources } from './sections/Sources'
import { Workers } from './sections/Workers'
import type { Select, Selection } from './state/selection'
import { useKept } from './state/stored'
import { Stats } from './stats/Stats'
import { Tickets } from './tickets/Tickets'

type Props = { answer: Answer; selection: Selection; select: Select; isStale: boolean; isOfOtherList: boolean }

function reveal(id: string) {
  // After the section has been drawn open.
  requestAnimationFrame(() => {
    document.getElementById(id)?.focus({ preventScroll: true })
    document.getElementById(id)?.scrollIntoView({ block: 'nearest' })
  })
}

export function Board({ answer, selection, select, isStale, isOfOtherList }: Props) {
  const [ticketsId, workersId, deliveriesId] = [useId(), useId(), useId()]
  const [opened, setOpened] = useKept('sections', {
    schedules: true,
    costs: false,
    stats: false,
    charts: true,
    sources: false,
    projects: false,
    notes: false,
    decisions: false,
    deliveries: false,
  })
  const fold = (name: keyof typeof opened) => ({
    isOpen: opened[name],
    toggle: () => setOpened({ ...opened, [name]: !opened[name] }),
  })
  const show = (what: List | 'workers' | 'deliveries') => {
    if (what === 'deliveries') setOpened({ ...opened, deliveries: true })
    else if (what !== 'workers') select({ list: what, q: '' })
    reveal(what === 'deliveries' ? deliveriesId : what === 'workers' ? workersId : ticketsId)
  }
  const showAllWaiting = () => {
    select({ list: 'attention', range: 'all', q: '' })
    reveal(ticketsId)
  }
  return (
    <div className="cg-board" id={`cg-range-${answer.range}-panel`} data-stale={isStale}>
      {answer.paused && <PausedNotice />}
      <Inbox answer={answer} showAll={showAllWaiting} />
      <Finished tickets={answer.inbox.finished} />
      <Paused tickets={answer.inbox.paused} />
      {/* It names the range of the figures that are shown. A search has all time, and a request may fail. */}
      <RangePicker range={answer.range} select={select} />
      <Kpis kpi={answer.kpi} list={selection.list} show={show} />
      {answer.counts.ever === 0 ? (
        <FirstRun />
      ) : (
        <div className="cg-work">
          <Tickets
            id={ticketsId}
            answer={answer}
            selection={selection}
            select={select}
            hasAlerts={alertsOf(answer).length > 0}
            isOfOtherList={isOfOtherList}
          />
          <div className="cg-side">
            <Workers id={workersId} workers={answer.workers} hosts={answer.hosts} />
            <MergeQueues tickets={answer.workload.landing} />
          </div>
        </div>
      )}
      <div>
        <Projects answer={answer} {...fold('projects')} />
        <Notes workload={answer.workload} {...fold('notes')} />
        <Schedules workload={answer.workload} {...fold('schedules')} />
        {answer.counts.ever > 0 && <Charts charts={answer.charts} {...fold('charts')} />}
        {answer.workload.costs.length > 0 && <Costs days={answer.workload.costs} {...fold('costs')} />}
        {answer.counts.ever > 0 && <Stats {...fold('stats')} />}
        <Sources sources={answer.sources} intake={answer.intake} {...fold('sources')} />
        <Decisions {...fold('decisions')} />
        <Deliveries
          id={deliveriesId}
          channels={answer.channels}
          sources={answer.sources}
          turn={deliveryPage => select({ deliveryPage })}
          {...fold('deliveries')}
        />
      </div>
    </div>
  )
}
