// The part of DeepSeek Harness 0.2.1 that the shim uses. Its wheel ships no declarations.
// `needs.js` looks for each of these members at start.

declare namespace Harness {
  type Off = () => void
  type Next = () => Promise<unknown>
  type AttachmentRef = { attachmentId: string; name?: string; mediaType?: string }
  type Attached = { type: 'file' | 'image'; attachment: AttachmentRef }
  type Block = { type: 'text'; text: string } | Attached
  type Message = {
    id: string
    role: 'user'
    content: Block[]
    source: { kind: string; clientTimeZone?: string; worker?: string }
  }
  type Header = { parentSession?: string; origin?: string; cwd?: string; isSeeded?: boolean }
  type Usage = { inputTokens: number; outputTokens: number; cacheReadTokens?: number; cacheWriteTokens?: number }
  type Failure = { message: string; code: string; status?: number; providerRetryAfterMs?: number }
  type Selection = { provider: string; model: string; reasoningEffort?: string }
  type Event =
    | { type: 'turn/start'; data: { turn: number } }
    | { type: 'turn/end'; data: { turn: number; reason: { kind: string; reason?: { kind: string }; error?: Failure } } }
    | { type: 'user/message'; data: Message }
    | { type: 'agent/inbox/spliced'; data: { inserted: Message[] } }
    | { type: 'assistant/message'; data: { usage?: Usage; message?: { source?: Partial<Selection> } } }
    | { type: 'compaction/summary'; data: { usage?: Usage } & Partial<Selection> }
    | { type: 'tool/call'; data: { callId: string; name: string; arguments: string } }
    | { type: 'tool/result'; data: { message: { toolCallId: string; content: unknown } } }

  type Chunk =
    | { type: 'text-delta'; text: string }
    | { type: 'usage'; usage: Usage }
    | { type: 'finish'; reason: { failure?: Failure } }

  interface Session {
    id: string
    header: Header
    inheritedEventCount: number
    snapshotEvents(from: number): readonly Event[]
  }

  /** Without it, an open Router keeps its prompt until a restart. So `needs.js` does not look for it. */
  interface Composing {
    composedPreset(scope: Context): string | undefined
  }

  /** The one thing that a Session may lack, so `needs.js` does not look for it. */
  interface Presenting {
    append(type: 'deliverables/presented', data: { turn: number; callId: string; files: Wire.FileCard[] }): unknown
  }

  interface Agent {
    id: string
    status: 'idle' | 'running'
    session: Session
    ctx: Context
    inbox: { nextStep: readonly Message[]; nextTurn: readonly Message[]; remove(id: string): unknown }
    steer(message: Message): void
    followup(message: Message): void
    inject(message: Message): void
    cancel(cause: { kind: 'hook'; reason: string }): void
    whenIdle(): Promise<void>
  }

  type PromptPart = { name: string; text: string }
  type ToolSchema = { name: string; parameters?: { properties?: object } }
  type Assembly = { sections: PromptPart[]; contexts: PromptPart[]; tools: ToolSchema[] }
  type Stream = { text: string; spillPath?: string }
  type Ran = { exitCode: number | null; stdout: Stream; stderr: Stream }
  type Confined = { argv: string[]; runnerFailureRules: object[] }
  type Spawn = { argv: string[]; cwd: string; env?: object; terminalType?: string }
  type Process = { done: Promise<unknown>; terminate(): unknown }
  type Target = { targetKey: string; displayPath: string }
  type Fiber = { dispose(): Promise<void> }
  type AgentHandle = { agent: Agent; dispose(): Promise<void> }
  type Execution = { name: string; callId: string; arguments: unknown; agent?: Agent; concludeTurn(): void }

  interface Tool {
    name: string
    description: string
    parameters: object
    output: { schema: object; render(args: unknown, value: unknown): Block[]; presentationMeta(args: unknown): object }
    execute(args: unknown, exec: Execution): Promise<unknown>
  }

  interface Events {
    'agent/created': [{ agent: Agent }]
    'agent/disposed': [{ agent: Agent }]
    'agent/status': [{ agent: Agent }]
    'agent/assistant-stream': [{ agent: Agent }]
    'agent/pre-step': [{ agent: Agent; messages: Message[] }, Next]
    'agent/request': [{ agent: Agent }, () => Promise<Selection>]
    'llm/adapters-updated': []
    'approval/request': [{ agent?: Agent; callId?: string }, Next]
    'session/event': [Session, Event]
    'system-prompt/assemble': [Assembly, { agent?: Agent }, () => Promise<Assembly>]
    'tools/pre-execute': [Execution, Next]
    'tools/execute': [Execution, Next]
    'tools/post-execute': [
      Execution,
      { content: Block[]; value?: unknown },
      () => Promise<{ kind: string; content?: Block[] }>,
    ]
    'user-questions/request': [{ agent?: Agent; questions: { id: string }[] }, Next]
  }

  interface Optional {
    appReady: { onReady(listener: () => void): Off }
    attachments: {
      fileHostPath(ref: AttachmentRef): string | undefined
      imageHostPath(ref: AttachmentRef): string | undefined
      saveImage(image: { name: string; mediaType: string; data: Uint8Array }): Promise<AttachmentRef>
    }
    dshHomePath: () => string
    profileContext: { installAnchor: string; patchPath: string }
    jobs: { list(owner: string): { id: string; owner?: string; status: string }[] }
    shell: { resolve(request: object): object; execute(spec: object): Promise<{ result(): Promise<Ran> }> }
    sandboxPolicy: { resolve(request: { session: Session }): { mode: string } }
  }

  interface WebServer {
    port: number
    register(route: {
      kind: 'prefix'
      path: string
      auth: 'anonymous'
      handler(req: import('node:http').IncomingMessage, res: import('node:http').ServerResponse): void
    }): Off
  }

  interface Files {
    resolve: unknown
    readText: unknown
    readBytes: unknown
    readByteRange: unknown
    streamText: unknown
    editText: unknown
    stat(target: Target): Promise<{ type: string; version: string } | undefined>
    writeText(
      target: Target,
      text: string,
      expected: object,
      signal: unknown,
      policy: unknown,
    ): Promise<{ version: string }>
  }

  /** Services that a profile may lack. */
  interface Injected {
    fs: Files
    sandbox: { confine(argv: string[], policy: object): Promise<Confined> }
    subprocess: { spawn(spec: Spawn): Process; spawnTerminal(spec: Spawn): Promise<Process> }
    webServer: WebServer
    connection: {
      fetch: {
        register(route: {
          path: string
          methods: string[]
          requestBody: 'buffered'
          fetch(request: Request): Promise<Response>
        }): Off
      }
    }
  }

  interface Context extends Services {
    plugin(apply: (scope: Context) => unknown): Fiber
    inject<K extends keyof Injected>(names: K[], then: (scope: Context & Pick<Injected, K>) => unknown): void
    effect(setup: () => () => unknown): void
    on<K extends keyof Events>(name: K, listener: (...args: Events[K]) => unknown, options?: { prepend: boolean }): Off
    parallel(name: 'workspace/session-stop', request: { sessionId: string }): Promise<void>
    get<K extends keyof Optional>(name: K): Optional[K] | undefined
    get<K extends keyof Injected>(name: K): Injected[K] | undefined
    get(name: string): unknown
  }

  /** The plugin starts only once the Harness has all of these. */
  interface Services {
    tools: { register(tool: Tool): Off; restrict(rule: { allow?: string[]; deny?: string[] }): Off }
    agents: {
      get(id: string): Agent | undefined
      list(): Agent[]
      create(options: object): Promise<AgentHandle>
      resume(options: object): Promise<AgentHandle>
    }
    sessions: { flush(session: Session): Promise<boolean> }
    sessionController: {
      create(request: { sessionId: string; cwd: string; agentPreset: string }): Promise<unknown>
      rename(request: { sessionId: string; title: string }): Promise<unknown>
      resolveAgent(id: string): Promise<{ agent?: Agent; error?: { code: string; message: string } }>
    }
    sessionQuery: { readSession(id: string): Promise<{ session: Header; events: Event[] }> }
    agentPresets: {
      register(preset: object): Promise<Off>
      list(): Promise<{ id: string; broken?: unknown }[]>
      mount(scope: Context, preset: string): Promise<unknown>
    }
    agentDefaultModel: { currentSelection(): Selection }
    llm: {
      stream(request: object): AsyncIterable<Chunk>
      listProviders(): { id: string }[]
      listModels(provider: string): Promise<{ id: string; description?: string }[]>
    }
    permissionPresets: { set(session: Session, name: string): void }
    shellEnv: {
      register(contributor: { name: string; variables: object; resolve(exec: Execution): Record<string, string> }): Off
    }
    workspaceRegistry: {
      archivedSessionIds: readonly string[]
      archiveSession(id: string): Promise<void>
      unarchiveSession(id: string): Promise<void>
    }
  }
}
