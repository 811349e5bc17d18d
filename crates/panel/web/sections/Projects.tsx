// This host's projects, and the form that adds or changes one.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useState } from 'react'
import type { Answer, ProjectOrder, ProjectView } from '../api'
import { EditButtons, FormButtons } from '../parts/Buttons'
import { Fold, type Folding } from '../parts/Fold'
import { Table } from '../parts/Table'
import { orderProjects } from '../state/client'
import { useLive } from '../state/live'
import { useScene } from '../state/scene'

const KEYS = ['path', 'setup', 'check'] as const

/** The function resolves to whether the change was made. */
function useChange() {
  const { t, attempt } = useScene()
  return async (order: ProjectOrder & { action: 'add' | 'set' | 'remove' }, what: string) => {
    const done = await attempt({
      subject: `project ${what}`,
      content: order,
      ask: t.projects.askFor[order.action](what),
      work: key => orderProjects(order, key),
      did: () => t.projects.did[order.action](what),
    })
    return done !== undefined
  }
}

/** With no `project`, it adds one. */
function ProjectForm({ project, close }: { project?: ProjectView; close(): void }) {
  const { t } = useScene()
  const change = useChange()
  const send = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault()
    const form = new FormData(event.currentTarget)
    const value = (key: string) => String(form.get(key) ?? '').trim()
    const keys = KEYS.filter(key => value(key) !== (project?.[key] ?? '')).map(key => `${key}=${value(key)}`)
    const name = project?.name ?? (value('name') || undefined)
    if (keys.length === 0 || (await change({ action: project ? 'set' : 'add', name, keys }, name ?? value('path'))))
      close()
  }
  return (
    <form className="cg-form" onSubmit={send} onKeyDown={event => event.key === 'Escape' && close()}>
      <label>
        {t.projects.fields.path}
        <input name="path" autoFocus required defaultValue={project?.path} />
      </label>
      {!project && (
        <label>
          {t.projects.fields.name}
          <input name="name" />
        </label>
      )}
      {(['setup', 'check'] as const).map(key => (
        <label key={key}>
          {t.projects.fields[key]}
          <textarea
            name={key}
            rows={1}
            defaultValue={project?.[key] ?? ''}
            placeholder={project ? undefined : t.projects.proposed}
          />
        </label>
      ))}
      <FormButtons save={t.projects.save} close={close} />
    </form>
  )
}

function Listed({ answer }: { answer: Answer }) {
  const { t, canAct } = useScene()
  const change = useChange()
  const [editing, setEditing] = useState<ProjectView | 'new'>()
  const { value, trouble } = useLive(['projects'], () => orderProjects({ action: 'list' }), answer)
  const edited = editing === 'new' ? undefined : editing
  const row = (project: ProjectView) => (
    <tr key={project.name}>
      <td>{project.name}</td>
      <td>
        {KEYS.map(key => project[key] && <p key={key}>{`${key}: ${project[key]}`}</p>)}
        {project.isInConfig && <p className="cg-quiet">{t.projects.inConfig}</p>}
        {project.advice && <p className="cg-quiet">{project.advice}</p>}
        {canAct && !project.isInConfig && (
          <EditButtons
            words={t.projects}
            edit={() => setEditing(project)}
            remove={() => change({ action: 'remove', name: project.name }, project.name)}
          />
        )}
      </td>
      <td>{project.tried && t.projects.tried[project.tried]}</td>
    </tr>
  )
  return (
    <>
      <p className="cg-quiet">{trouble?.message ?? t.projects.hint}</p>
      {value && value.projects.length > 0 && (
        <Table columns={t.projects.columns} widths={[20, 64, 16]}>
          {value.projects.map(row)}
        </Table>
      )}
      {editing && <ProjectForm key={edited?.name} project={edited} close={() => setEditing(undefined)} />}
      {canAct && !editing && (
        <div className="cg-actions">
          <Button variant="outline" size="sm" onClick={() => setEditing('new')}>
            {t.projects.add}
          </Button>
        </div>
      )}
    </>
  )
}

export function Projects({ answer, ...folding }: Folding & { answer: Answer }) {
  const { t } = useScene()
  return (
    <Fold title={t.projects.title} note={answer.workload.projects.length} {...folding}>
      {folding.isOpen && <Listed answer={answer} />}
    </Fold>
  )
}
