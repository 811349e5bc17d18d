// The time at which the operator wrote, so that a Router can work out "tonight".
//
// The Harness's own `time-context` may be ten minutes old, and after a notice it gives the host's zone and says to ask
// the operator.

import { addContext } from './context.js'

/** Such as `Sun 2027-01-31T21:05+08:00 Asia/Shanghai`. @param {number} now @param {string | undefined} timeZone */
export function localTime(now, timeZone) {
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone,
    weekday: 'short',
    year: 'numeric',
    month: '2-digit',
    day: '2-digit',
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
    timeZoneName: 'longOffset',
  })
  const { weekday, year, month, day, hour, minute, timeZoneName } = Object.fromEntries(
    format.formatToParts(now).map(part => [part.type, part.value]),
  )
  const offset = timeZoneName?.slice('GMT'.length) || '+00:00'
  return `${weekday} ${year}-${month}-${day}T${hour}:${minute}${offset} ${format.resolvedOptions().timeZone ?? ''}`.trim()
}

/** @param {Harness.Context} ctx */
export function tellTime(ctx) {
  // The browser's zone, which the Harness has checked. Without one, it is this machine's.
  addContext(ctx, 'concierge-time', typed => `[Now] ${localTime(Date.now(), typed.source.clientTimeZone)}`)
}
