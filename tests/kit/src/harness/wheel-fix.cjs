// @ts-check
// The wheel's executable holds this package only as a nested dependency, where the browser UI cannot resolve it.
const { registerHooks } = require('node:module')

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NESTED = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/node_modules/${PICKER}`

// A worker's own Node inherits NODE_OPTIONS, and may be too old for this.
registerHooks?.({
  resolve(specifier, context, next) {
    if (specifier !== PICKER) return next(specifier, context)
    return { url: `${NESTED}/lib/index.js`, format: 'module', shortCircuit: true }
  },
})
