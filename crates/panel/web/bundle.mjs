// Bundles the browser half into the classic script that the Harness loads: `node bundle.mjs OUT`.

import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['index.tsx'],
  outfile: resolve(process.argv[2]),
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  loader: { '.css': 'text' },
  // The page provides these.
  external: ['react', 'react/jsx-runtime', '@deepseek-ai/dsh-client-ui-primitives'],
  banner: { js: "window.__ModuleLoader__.load({ id: 'dsh-concierge', factory(require) {\nconst module = { exports: {} };" },
  footer: { js: 'return module.exports;\n} });' },
  logLevel: 'warning',
})
