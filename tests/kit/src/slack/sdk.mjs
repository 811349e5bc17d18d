// `node sdk.mjs API APP_TOKEN BOT_TOKEN`: Slack's own SDK answers one mention, with each call that the Source makes.

import { once } from 'node:events'
import { LogLevel, SocketModeClient } from '@slack/socket-mode'
import { WebClient } from '@slack/web-api'

const [api, appToken, botToken] = process.argv.slice(2)
const options = { slackApiUrl: `${api}/`, logLevel: LogLevel.ERROR, retryConfig: { retries: 0 } }
const [socket, web] = [
  new SocketModeClient({ appToken, logLevel: LogLevel.ERROR, clientOptions: options }),
  new WebClient(botToken, options),
]
const mentioned = once(socket, 'app_mention', { signal: AbortSignal.timeout(60_000) })
await socket.start()
const [
  {
    event: { channel, ts, text },
    ack,
  },
] = await mentioned
await ack()

const us = await web.auth.test()
await web.reactions.add({ channel, timestamp: ts, name: 'eyes' })
/** @param {string} words */
const blocks = words => [
  { type: 'markdown', text: words },
  { type: 'context', block_id: 'key', elements: [{ type: 'plain_text', text: us.user_id }] },
]
const posted = await web.chat.postMessage({ channel, thread_ts: ts, text: 'First', blocks: blocks('First') })
await web.chat.update({ channel, ts: posted.ts ?? '', text: 'From the SDK', blocks: blocks('From the SDK') })
await web.filesUploadV2({ channel_id: channel, thread_ts: ts, filename: 'a.txt', content: 'A file' })
const [{ channels }, history, thread] = await Promise.all([
  web.users.conversations({}),
  web.conversations.history({ channel }),
  web.conversations.replies({ channel, ts }),
])
console.log(JSON.stringify([text, channels?.length, history.messages?.[0].reply_count, thread.messages?.length]))
await socket.disconnect()
