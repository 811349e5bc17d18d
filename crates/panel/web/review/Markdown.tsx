// Text from a worker or from outside. HTML in it stays text, and it makes the browser fetch nothing from elsewhere.

import { Component, memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components, type Options } from 'react-markdown'
import gfm from 'remark-gfm'
import { WebLink } from '../parts/Links'
import { partUrl } from '../state/client'
import { literal } from './literal'
import { Plain } from './Plain'

/** The parser takes about a second for this many characters. */
const LONGEST = 200_000
const PLUGINS: Options['remarkPlugins'] = [[gfm, { singleTilde: false }], literal]
const BASE = 'file:///'

/** Quotes that are nested thousands deep overflow the parser's stack. */
class OrPlain extends Component<{ text: string; children: ReactNode }, { hasFailed: boolean }> {
  state = { hasFailed: false }
  static getDerivedStateFromError = () => ({ hasFailed: true })
  render() {
    return this.state.hasFailed || this.props.text.length > LONGEST ? (
      <Plain>{this.props.text}</Plain>
    ) : (
      this.props.children
    )
  }
}

/** With `ticket`, a relative link leads into its result, from the file `from`. */
export const Markdown = memo(function Markdown({
  ticket,
  from = '',
  children,
}: {
  ticket?: string
  from?: string
  children: string
}) {
  const fileAt = (url = '') => {
    const target = /^[^#/]/.test(url) ? URL.parse(url, BASE + encodeURI(from)) : null
    return ticket && target?.href.startsWith(BASE)
      ? new URLSearchParams(`p=${target.pathname.slice(1).replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('p')
      : null
  }
  const components: Components = {
    a({ href = '', children: text }) {
      const path = fileAt(href)
      return ticket && path ? (
        <a className="cg-link" href={partUrl(ticket, `file/${path}`)} download={path.split('/').pop()}>
          {text}
        </a>
      ) : (
        <WebLink url={href}>{text}</WebLink>
      )
    },
    img({ src = '', alt = '' }) {
      const path = fileAt(src)
      return ticket && path ? (
        <img src={partUrl(ticket, `file/${path}`)} alt={alt} />
      ) : (
        <WebLink url={src}>{alt || src}</WebLink>
      )
    },
    input: ({ checked }) => (checked ? '☑' : '☐'),
    table: ({ children: rows }) => <table tabIndex={0}>{rows}</table>,
  }
  return (
    <OrPlain text={children}>
      <div className="cg-markdown">
        <ReactMarkdown remarkPlugins={PLUGINS} components={components}>
          {children}
        </ReactMarkdown>
      </div>
    </OrPlain>
  )
})
