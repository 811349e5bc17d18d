// The new Ticket that the operator has begun to write. All but the content of its files outlives a reload.

import { useState } from 'react'
import { recall, remember, useKept } from './stored'

const STORED_AS = 'draft:new'

export type NewRequest = { text: string; project: string; model: string; plan: boolean; fileNames: string[] }

const BLANK: NewRequest = { text: '', project: '', model: '', plan: false, fileNames: [] }

const hasText = (value: unknown): value is Partial<NewRequest> => typeof (value as NewRequest | null)?.text === 'string'

export const storedRequest = (): NewRequest => ({ ...BLANK, ...recall(STORED_AS, hasText) })

export function useNewRequest() {
  const [request, setRequest] = useState(storedRequest)
  const [files, keepFiles] = useKept<File[]>('files', [])
  const change = (part: Partial<NewRequest>) => {
    const next = { ...request, ...part }
    remember(STORED_AS, next)
    setRequest(next)
  }
  const attach = (chosen: File[]) => {
    keepFiles(chosen)
    change({ fileNames: chosen.map(({ name }) => name) })
  }
  const clear = () => {
    keepFiles([])
    change(BLANK)
  }
  return { request, files, change, attach, clear }
}
