import { writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Setup } from '../api'
import { Prose } from '../parts/Prose'
import { useScene } from '../state/scene'

export function Footer({ setup: { launcher, actions } }: { setup: Setup }) {
  const { t } = useScene()
  const [isCopied, setCopied] = useState(false)
  return (
    <footer className="cg-quiet">
      {launcher && (
        <p>
          {t.footer.cli} <code>{launcher}</code>{' '}
          <button
            type="button"
            className="cg-link"
            onClick={() => writeClipboard(launcher).then(setCopied)}
            onBlur={() => setCopied(false)}
          >
            {isCopied ? t.footer.copied : t.footer.copy}
          </button>
        </p>
      )}
      {!actions && <Prose>{t.footer.readOnly}</Prose>}
    </footer>
  )
}
