// Generated from crates/adapters/dsh/src/wire by `UPDATE_TYPES=1 cargo test --workspace --lib typescript`.

declare namespace Wire {
  interface ToEngine {
    hello: { params: Hello, answer: Welcome };
    tool: { params: ToolCall, answer: ToolOutcome };
    admit: { params: Admission, answer: void };
    endpoint: { params: HttpRequest, answer: HttpResponse };
    panel: { params: HttpRequest, answer: HttpResponse };
    spent: { params: Meter, answer: void };
    may_call_model: { params: Meter, answer: boolean };
    why_refused: { params: Caller, answer: string };
    operator_typed: { params: TypedMessage, answer: void };
    models_changed: { params: null, answer: void };
    project_names: { params: null, answer: Array<string> };
    condition: { params: ConditionReport, answer: void };
    sessions_changed: { params: null, answer: void };
    sandbox: { params: Subject, answer: Sandbox };
    denied: { params: Denials, answer: void };
  }

  interface ToShim {
    say: { params: Say, answer: void };
    panel_changed: { params: PanelChanged, answer: void };
    listen: { params: Listen, answer: void };
    lease_renewed: { params: LeaseRenewed, answer: void };
    prompt_worker: { params: PromptWorker, answer: void };
    stop_worker: { params: StopWorker, answer: void };
    stop_workers: { params: StopWorkers, answer: void };
    archive: { params: Archive, answer: void };
    notify: { params: Notify, answer: void };
    observe: { params: Observe, answer: Observation };
    complete: { params: Complete, answer: Completion };
    name_model: { params: NameModel, answer: string };
    list_models: { params: ListModels, answer: Array<OfferedModel> };
    run_command: { params: RunCommand, answer: CommandResult };
    end_command: { params: EndCommand, answer: void };
    end_leftovers: { params: EndLeftovers, answer: void };
  }

  type FaultCodes = { gone: 1, not_yet: 2 };

  type Activity = { work: number, output: number, repeats: number, call: string | null, tool: string | null, background: string | null };
  type Admission = { name: string, caller: Caller };
  type Archive = { session: SessionId };
  type Caller = { id: SessionId, ancestors: Array<SessionId>, operator_turn: boolean };
  type CancelCause = { kind: string };
  type ChatFile = { id: string, name: string | null, media_type: string | null, path: string | null, is_current: boolean };
  type ChatFiles = { folder: string | null, attached: Array<ChatFile> };
  type CommandResult = { exit_code: number | null, timed_out: boolean, stdout: string, stderr: string, reached: Array<Grant>, denied: Array<Denial> };
  type CommandSubject = { project: string | null, directory: string, annex: string, is_on_base: boolean, is_setup: boolean };
  type Complete = { model: string | null, system: string, text: string, max_tokens: number | null, timeout_ms: number };
  type Completion = { text: string, tokens: Tokens, failure?: ModelFailure };
  type Condition = "preset" | "sandbox" | "endpoint" | "config";
  type ConditionReport = { condition: Condition, problem: Problem | null };
  type Denial = { wanted: Grant, is_grantable: boolean };
  type Denials = { ticket: TicketId, denials: Array<Denial> };
  type EndCommand = { id: number };
  type EndLeftovers = { directory: string };
  type EndReason = { kind: string, reason?: CancelCause, error?: ModelFailure };
  type Entrance = { name: string, port: number };
  type FileAccess = "read" | "read_unless_link" | "given" | "hidden" | "secret" | "sealed";
  type FileCard = { path: string, description: string };
  type FileRule = { path: string, access: FileAccess };
  type Grant = { kind: GrantKind, what: string };
  type GrantKind = "read" | "hosts" | "ports" | "sockets" | "env" | "tools";
  type Hello = { config: unknown, dsh_home: string | undefined, patch_file: string | null, harness_version: string | null, missing: Array<string>, run: string | null, isolates: boolean };
  type HttpRequest = { method: string, url: string, headers: Array<[string, string]>, body: string };
  type HttpResponse = { status: number, headers: Array<[string, string]>, body: string, is_base64: boolean };
  type Ids = "own" | "ancestors";
  type LeaseRenewed = { safe_for_ms: number | null };
  type ListModels = null;
  type Listen = { paths: Array<string>, body_bytes: number };
  type Meter = { caller: Caller, tokens: Tokens, model: string | null, calls: number };
  type ModelFailure = { message: string, code: string, status?: number, providerRetryAfterMs?: number };
  type NameModel = null;
  type Network = { reach: Reach, hosts: Array<string>, closed: Array<string>, entrance: Entrance | null };
  type NewRouter = { directory: string, title: string };
  type Notify = { session: SessionId, prompt: Prompt, create: NewRouter | null, is_quiet: boolean };
  type Observation = { presence: Presence, last_read: PromptId | null, ended: TurnEnd | null, answered: boolean, has_typed_message: boolean, activity: Activity };
  type Observe = { session: SessionId };
  type OfferedModel = { name: string, description?: string };
  type PanelChanged = null;
  type PanelRoutes = { routes: Array<Route>, body_bytes: number };
  type Permission = "read-only" | "workspace-write" | "danger-full-access";
  type Picture = { name: string, media_type: string, path: string };
  type Presence = "gone" | "unloaded" | "idle" | "busy";
  type Preset = { id: string, name: string, description: string, order: number, version: number, plugins: object[] };
  type Problem = string | { taken_preset: string } | { preset_error: string };
  type Prompt = { id: PromptId, text: string };
  type PromptId = string;
  type PromptWorker = { worker: Worker, prompt: Prompt, pictures: Array<Picture> };
  type Reach = "listed" | "public" | "private";
  type Reviewers = { prefix: string, preset: Preset, tools: Array<string>, refusal: string };
  type Role = "router" | "worker" | "helper" | "reviewer";
  type RoleRule = { role: Role, ids: Ids, prefix: string };
  type Route = { method: string, path: string };
  type RunCommand = { id: number, command: string, directory: string, permission: Permission, environment: { [key in string]: string }, limit_ms: number, sandbox: Sandbox };
  type Sandbox = { is_outside: boolean, needs_full_isolation: boolean, directory: string, home: string, files: Array<FileRule>, repository: string | null, open_repositories: Array<string>, sockets: Array<string>, network: Network, variables: Variables, tools: Array<string> };
  type Say = string;
  type SessionId = string;
  type StopManner = "after_report" | "at_once";
  type StopWorker = { session: SessionId, manner: StopManner };
  type StopWorkers = null;
  type Subject = { ticket: TicketId, command: CommandSubject | null };
  type TicketId = string;
  type Tokens = { input: number, output: number, cacheRead: number };
  type Tool = { name: string, description: string, parameters: object, shown_to: Array<Role> };
  type ToolCall = { name: string, caller: Caller, call_id: string | null, arguments: unknown, files: ChatFiles };
  type ToolOutcome = { value: unknown, shown: string, concludes_turn: boolean, cards: Array<FileCard>, news: unknown };
  type Trim = { role: Role, tools: Array<string>, parameters: { [key in string]: Array<string> }, sections: Array<string>, prompt: string | null };
  type TurnEnd = { reason: EndReason };
  type TypedMessage = { caller: Caller, id: string, text: string };
  type Variables = { allowed: Array<string>, secret: Array<string>, granted: Array<string>, set: { [key in string]: string } };
  type Welcome = { tools: Array<Tool>, preset: Preset, worker_prefix: string, successor_prefix: string, workers_directory: string, no_dialog_hint: string, messages: Array<string>, dialog_tools: Array<string>, report_tools: Array<string>, roles: Array<RoleRule>, panel: PanelRoutes | null, reviewers: Reviewers, trims: Array<Trim> };
  type Worker = { session: SessionId, title: string, directory: string, preset: string, permission: Permission, environment: { [key in string]: string }, model: string | null };
}
