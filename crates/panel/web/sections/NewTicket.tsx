import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useEffect, useRef, useState } from 'react'
import type { FileLimits, Workload } from '../api'
import { Choice } from '../parts/Choice'
import { fileTicket } from '../state/client'
import { useNewRequest } from '../state/request'
import { linkTo } from '../state/route'
import { useScene } from '../state/scene'
import { size } from '../strings/format'
import type { Strings } from '../strings/zh'

function whyTooMuch(t: Strings, files: File[], limits: FileLimits) {
  const large = files.find(file => file.size > limits.bytesEach)
  if (large) return t.filing.tooLarge(large.name, size(t, large.size), size(t, limits.bytesEach))
  const total = files.reduce((sum, file) => sum + file.size, 0)
  if (total > limits.bytesTogether) return t.filing.tooLargeTogether(size(t, total), size(t, limits.bytesTogether))
  return files.length > limits.files ? t.filing.tooMany(limits.files) : undefined
}

function FilesField({ files, attach }: { files: File[]; attach(files: File[]): void }) {
  const { t } = useScene()
  const input = useRef<HTMLInputElement>(null)
  // A field for files has no value that React could set.
  useEffect(() => {
    const chosen = new DataTransfer()
    for (const file of files) chosen.items.add(file)
    if (input.current) input.current.files = chosen.files
  }, [files])
  return (
    <label>
      {t.files.title}
      <input
        name="files"
        type="file"
        multiple
        ref={input}
        onChange={({ target }) => attach([...(target.files ?? [])])}
      />
    </label>
  )
}

type Props = { workload: Workload; limits: FileLimits; close(): void }

export function NewTicket({ workload: { projects, models }, limits, close }: Props) {
  const { t, attempt, isBusy, keepWord } = useScene()
  const { request, files, change, attach, clear } = useNewRequest()
  const [sentShare, setSentShare] = useState<number>()
  const words = t.newTicket
  const tooMuch = whyTooMuch(t, files, limits)
  const missing = [
    ...(projects.includes(request.project) ? [] : [request.project]),
    ...(models.includes(request.model) ? [] : [request.model]),
    ...(files.length > 0 ? [] : request.fileNames),
  ].filter(Boolean)
  const send = async (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault()
    if (tooMuch || isBusy) return
    const form = new FormData(event.currentTarget)
    // With no file chosen, a form has one without a name.
    if (files.length === 0) form.delete('files')
    setSentShare(0)
    const filed = await attempt({
      subject: 'new',
      content: request,
      ask: words.ask,
      words: request.text,
      work: key => fileTicket(form, key, setSentShare),
      did: () => words.filed,
    })
    setSentShare(undefined)
    if (!filed) return
    clear()
    close()
    keepWord()
    location.hash = linkTo(filed.id)
  }
  return (
    <form className="cg-card cg-form" aria-label={words.title} onSubmit={send}>
      <label>
        {words.text}
        <textarea
          name="text"
          autoFocus
          required
          rows={4}
          value={request.text}
          onChange={({ target }) => change({ text: target.value })}
        />
      </label>
      <div className="cg-fields">
        <Choice
          name="project"
          label={t.detail.project}
          none={words.noProject}
          choices={projects}
          value={request.project}
          change={project => change({ project })}
        />
        <Choice
          name="model"
          label={t.detail.model}
          none={words.usualModel}
          choices={models}
          value={request.model}
          change={model => change({ model })}
        />
        <FilesField files={files} attach={attach} />
      </div>
      <label className="cg-checkbox">
        <input
          name="plan"
          type="checkbox"
          checked={request.plan}
          onChange={({ target }) => change({ plan: target.checked })}
        />
        {t.goal.planFirst}
      </label>
      <div className="cg-problem" role="status">
        {missing.length > 0 && <p>{t.filing.missing(missing.join(', '))}</p>}
        {tooMuch && <p>{tooMuch}</p>}
      </div>
      <div className="cg-actions">
        <Button type="submit" variant="primary" size="sm" aria-disabled={isBusy || tooMuch !== undefined}>
          {words.send}
        </Button>
        <Button size="sm" onClick={close}>
          {t.answer.back}
        </Button>
        {sentShare !== undefined && <progress aria-label={t.filing.sending} value={sentShare} />}
      </div>
    </form>
  )
}
