import { Bell } from '../parts/Bell'
import { useScene } from '../state/scene'

export function FirstRun() {
  const { t } = useScene()
  return (
    <div className="cg-empty">
      <Bell size={28} />
      <h2>{t.firstRun.title}</h2>
      <ol className="cg-steps">
        {t.firstRun.steps.map(step => (
          <li key={step}>{step}</li>
        ))}
      </ol>
    </div>
  )
}
