// What the engine has found out about a result's tests, with the output of each run that failed.

import { useState } from 'react'
import type { ProofView } from '../api'
import { Tag } from '../parts/Tag'
import { useScene } from '../state/scene'
import { PROOF } from '../tickets/ProofTags'
import { Plain, withoutColours } from './Plain'

function Output({ label, startsOpen = false, children }: { label: string; startsOpen?: boolean; children: string }) {
  const [isOpen, setOpen] = useState(startsOpen)
  return (
    <div>
      <button type="button" className="cg-link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {label}
      </button>
      {isOpen && (
        <Plain label={label} fromEnd>
          {withoutColours(children)}
        </Plain>
      )}
    </div>
  )
}

export function Proof({ proof: { finding, summary, output, oldTests } }: { proof: ProofView }) {
  const { t } = useScene()
  return (
    <section aria-label={t.proof.title}>
      <p>
        <Tag tone={PROOF[finding]}>{t.proof.finding[finding]}</Tag> {summary}
      </p>
      {output && <Output label={t.proof.output}>{output}</Output>}
      {oldTests && (
        <>
          <p>
            <Tag tone="warning">{t.proof.oldTests}</Tag> {oldTests.summary}
          </p>
          <Output label={t.proof.oldOutput} startsOpen>
            {oldTests.output}
          </Output>
        </>
      )}
    </section>
  )
}
