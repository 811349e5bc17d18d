// The part of the Harness's page that the panel uses. Its wheel ships no declarations.

declare module '*.css' {
  const text: string
  export default text
}

declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, InputHTMLAttributes, ReactNode } from 'react'

  export type DotState = 'ongoing' | 'done' | 'warning' | 'error' | 'idle'
  type Icon = FC<{ size?: number; className?: string }>

  export const Button: FC<
    ButtonHTMLAttributes<HTMLButtonElement> & {
      variant?: 'primary' | 'outline' | 'ghost'
      size?: 'sm' | 'md'
      icon?: ReactNode
    }
  >
  export const Input: FC<InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }>
  export const StateDot: FC<{ state: DotState; size?: number }>
  export function SegmentedControl<T extends string>(props: {
    id: string
    label: string
    value: T
    options: { value: T; label: string }[]
    onChange(value: T): void
  }): ReactNode
  export function writeClipboard(text: string): Promise<boolean>

  export const IconChevronRightOutlineRegular: Icon
  export const IconCloseOutlineRegular: Icon
  export const IconInfoOutlineRegular: Icon
  export const IconSearchOutlineRegular: Icon
  export const IconWarningOutlineRegular: Icon
}

declare namespace Harness {
  type Off = () => void
  type Translate = (key: string) => string

  /** An entry of a Session's log. Which fields `data` has depends on `type`. */
  type Event = {
    type: string
    seq: number
    surfaceOp?: unknown
    data: {
      id?: string
      content?: { text?: string }[]
      meta?: { conciergeNews?: object | null }
      inserted?: { source: { kind: string }; content: { text?: string }[] }[]
    }
  }
  type Match = { event: Event; location: unknown }
  type NodeContext<State> = { key: string; id: string; start?: Match; state?: State }

  /** Makes rows of the chat from events. The slot `conversation.chat.node` draws them, by `kind`. */
  interface NodeDefinition<State> {
    kind: string
    target: 'chat'
    match(event: Event): { id: string; role: 'start' } | null
    start(context: NodeContext<State>, match: Match): State
    update(context: NodeContext<State>): State | undefined
    buildViewNode(context: NodeContext<State>): object | null
  }
  type Chat = { uiConversation: { events: { register<State>(definition: NodeDefinition<State>): Off } } }

  interface Context {
    inject(names: ['uiConversation'], then: (scope: Context & Chat) => void): void
    effect(setup: () => Off): void
    get(name: 'uiWorkspace'): { openSession(id: string): void } | undefined
    get(name: 'sessions'): { refresh(): Promise<unknown> } | undefined
    layout: { selectPanel(key: string): void }
    locale: {
      register(space: string, words: Record<string, Record<string, string>>): Off
      bind(space: string): Translate
    }
    slots: {
      inject(name: string, register: () => Off): void
      register<Props>(
        entry: { name: string; locale: string } & Record<string, unknown>,
        view: import('react').FC<Props>,
      ): Off
    }
  }
}
