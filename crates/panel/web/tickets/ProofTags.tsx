import type { ProofFinding, ProofView } from '../api'
import { Tag, type Tone } from '../parts/Tag'
import { useScene } from '../state/scene'

export const PROOF: Record<ProofFinding, Tone> = {
  pending: 'neutral',
  not_needed: 'outline',
  no_tests: 'outline',
  proven: 'success',
  passes_without: 'warning',
  unseen: 'outline',
  inconclusive: 'outline',
}

/** The proof in a few words. A finding that says nothing about the tests is left out. */
export function ProofTags({ proof }: { proof: ProofView | null }) {
  const { t } = useScene()
  if (!proof) return null
  const { finding, oldTests } = proof
  return (
    <>
      {finding !== 'pending' && finding !== 'not_needed' && <Tag tone={PROOF[finding]}>{t.proof.finding[finding]}</Tag>}
      {oldTests && <Tag tone="warning">{t.proof.oldTests}</Tag>}
    </>
  )
}
