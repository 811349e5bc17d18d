// What crosses the bridge. The engine's side is crates/adapters/dsh.

declare namespace Wire {
  type Handlers = Record<string, (params: any) => Promise<unknown>>
  type Caller = { id: string; ancestors: string[]; operator_turn: boolean }
  type Tokens = { input: number; output: number; cacheRead: number }
  type Prompt = { id: string; text: string }
  type Worker = { session: string; title: string; directory: string; preset: string; permission: string; environment: Environment }
  type Environment = Record<string, string>
  type Command = { id: number; command: string; directory: string; permission: string; environment: Environment; limit_ms: number }
  type NewRouter = { directory: string; title: string }
  type Preset = { id: string; version: number }
  type Tool = { name: string; description: string; parameters: object; shown_to: string[] }
  type Response = { status: number; headers: [string, string][]; body: string }
  type ToolOutcome = { value: unknown; concludes_turn: boolean }
  type Welcome = { tools: Tool[]; preset: Preset; worker_prefix: string; workers_directory: string; no_dialog_hint: string; messages: string[] }
}
