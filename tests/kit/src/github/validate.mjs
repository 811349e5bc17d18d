// `node validate.mjs DESCRIPTION ANSWERS`: prints the operations that were seen, and fails with what does not conform.

import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'

/** OpenAPI's `nullable` as JSON Schema, and no field that is not described. @param {string} _ @param {any} schema */
function convert(_, schema) {
  if (schema?.type === 'object' && Object.keys(schema.properties ?? {}).length > 0)
    schema.additionalProperties ??= false
  if (typeof schema?.nullable !== 'boolean') return schema
  const { nullable, ...rest } = schema
  return nullable ? { anyOf: [{ type: 'null' }, rest] } : rest
}

const description = JSON.parse(readFileSync(process.argv[2], 'utf8'), convert)
const { schemas } = description.components
// Two slips of the description, which its own examples contradict: an assignment need not be made by an App, and the
// list of an issue's events has more kinds than it names, such as `closed` and `mentioned`.
schemas['assigned-issue-event'].properties.performed_via_github_app = {
  $ref: '#/components/schemas/nullable-integration',
}
schemas['issue-event-for-issue'].anyOf.push({ $ref: '#/components/schemas/issue-event' })

const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, inlineRefs: false }).addSchema(
  { components: { schemas } },
  'github',
)
/** @type {Map<object, import('ajv').ValidateFunction>} */
const compiled = new Map()
// A path with fewer parameters fits better: `issues/comments/1` is no issue called `comments`.
const templates = Object.keys(description.paths).toSorted((a, b) => a.split('{').length - b.split('{').length)
const patterns = templates.map(template => ({
  template,
  pattern: new RegExp(`^${template.replaceAll(/\{[^}]+\}/g, '[^/]+')}$`),
}))
const [seen, faults] = [new Set(), new Set()]

for (const { method, path, status, body, sent } of JSON.parse(readFileSync(process.argv[3], 'utf8'))) {
  const { template = path } =
    patterns.find(each => each.pattern.test(path) && description.paths[each.template][method.toLowerCase()]) ?? {}
  const [operation, name] = [description.paths[template]?.[method.toLowerCase()], `${method} ${template}`]
  seen.add(name)
  for (const [side, part, value] of [
    ['answer', operation?.responses[status], body],
    ['request', operation?.requestBody, sent],
  ]) {
    if (side === 'request' && sent === null) continue
    const schema = part?.content?.['application/json']?.schema
    if (schema && !compiled.has(schema))
      compiled.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))))
    const validate = compiled.get(schema)
    const errors = () =>
      validate?.errors
        ?.slice(0, 4)
        .map(error => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`)
    if (!validate?.(value))
      faults.add(`${name} ${status}, its ${side}: ${errors()?.join('; ') ?? 'it is not described'}`)
  }
}
console.log([...seen].join('\n'))
if (faults.size > 0) {
  console.error([...faults].join('\n'))
  process.exitCode = 1
}
