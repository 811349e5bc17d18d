// @ts-check
// The wheel's executable holds this package only as a nested dependency, where the browser UI cannot resolve it.
const { registerHooks } = require('node:module')

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NESTED = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/node_modules/${PICKER}`

// The Node of a worker or a check would inherit it, and fail where the sandbox hides this file.
delete process.env.NODE_OPTIONS

registerHooks({
  resolve(specifier, context, next) {
    if (specifier !== PICKER) return next(specifier, context)
    return { url: `${NESTED}/lib/index.js`, format: 'module', shortCircuit: true }
  },
})
