// Bundles the browser half into the classic script that the Harness loads: `node bundle.mjs OUT`.

import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const [here, outfile] = [fileURLToPath(new URL('.', import.meta.url)), resolve(process.argv[2])]

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: ['index.tsx'],
  outfile,
  bundle: true,
  minify: true,
  metafile: true,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  loader: { '.css': 'text' },
  // The page provides these.
  external: ['react', 'react/jsx-runtime', '@deepseek-ai/dsh-client-ui-primitives'],
  banner: {
    js: "window.__ModuleLoader__.load({ id: 'dsh-concierge', factory(require) {\nconst module = { exports: {} };",
  },
  footer: { js: 'return module.exports;\n} });' },
  logLevel: 'warning',
})

// The licences of the bundled libraries ask to go with each copy.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap(path => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
)
for (const library of libraries) {
  const licence = readdirSync(join(here, library)).find(name => /^licen[sc]e/i.test(name))
  if (licence)
    appendFileSync(
      outfile,
      `/*! ${library.split('node_modules/').pop()}\n${readFileSync(join(here, library, licence), 'utf8').replaceAll('*/', '* /')}*/\n`,
    )
}
