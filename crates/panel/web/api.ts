// Generated from the Rust types by `UPDATE_TYPES=1 cargo test --workspace --lib typescript`.

export type Act = {
  action: PanelAction,
  /**
   * A Ticket; an alert too for `dismiss`; a message for `retry` and `drop`. With none, `pause` and `resume` are
   * about all work.
   */
  id?: string,
  /**
   * The answer, the changes that are wanted, the reason to cancel, discard or revert, or the commit to accept.
   */
  text?: string,
  /**
   * With `revise`: the comments on lines that `text` quotes. The next revision shows them beside their lines.
   */
  comments?: Array<LineComment>,
  /**
   * With `approve` and `edit_plan`: the revision of the plan that the page shows.
   */
  revision?: number,
  /**
   * With `edit_plan`.
   */
  plan?: Plan,
  /**
   * With `approve` and `edit_plan`: the ids of the steps to leave out.
   */
  drop?: Array<string>,
  /**
   * With `follow_up`: which one, from 1.
   */
  number?: number,
  /**
   * With `reopen` and `revise`.
   */
  model?: string,
};

export type Answer = {
  ok: true,
  preset: Preset,
  setup: Setup,
  generatedAt: Timestamp,
  range: Range,
  /**
   * The latest Tickets that need the operator, and then the alerts.
   */
  attention: Array<AttentionItem>,
  kpi: Kpi,
  counts: Counts,
  charts: Charts,
  tickets: Array<TicketRow>,
  page: Paging,
  /**
   * One for each slot in use.
   */
  workers: Array<WorkerRow>,
  /**
   * Empty unless there are several.
   */
  hosts: Array<HostRow>,
  paused: boolean,
  tokensToday: Tokens,
  costToday: Cost | null,
  sources: Array<SourceRow>,
  decisions: Array<DecisionRow>,
  channels: Channels,
  policy: PolicyLine,
  intake: IntakeCounts,
  assessment: AssessmentCounts,
  workload: Workload,
  inbox: Inbox,
  fileLimits: FileLimits,
};

export type AssessmentCounts = {
  accepted: number,
  ignored: number,
  deferred: number,
};

export type AttentionItem = {
  kind: AttentionKind,
  id: string,
  why: string,
  title: string,
  /**
   * For all but a Ticket: what is wrong, and how to mend it.
   */
  detail: string | null,
  /**
   * For all but a Ticket: the id by which it is dismissed.
   */
  alert: string | null,
  /**
   * Differs when the same thing needs the operator anew.
   */
  key: string,
  since: Timestamp,
};

export type AttentionKind = "ticket" | "channel" | "infrastructure" | "alert";

export type Cause = "config" | "harness" | "start" | "stopped" | "failed" | "read-only" | "refused" | "bad-request";

export type ChangedFile = {
  path: string,
  renamedFrom?: string,
  /**
   * In lines. Unset for a binary file.
   */
  added?: number,
  removed?: number,
  /**
   * The id of the git object that a changed picture was.
   */
  oldPicture?: string,
  /**
   * The id of the git object that a changed picture has become.
   */
  newPicture?: string,
};

export type Changes = {
  from: string,
  commit: string,
  /**
   * The latest of them, oldest first.
   */
  commits: Array<Commit>,
  commitsTotal: number,
  /**
   * The first of them.
   */
  files: Array<ChangedFile>,
  filesTotal: number,
  /**
   * Whether the result has only the beginning of the diff.
   */
  isCut: boolean,
};

export type Channels = {
  pending: Array<DeliveryRow>,
  dropped: Array<DeliveryRow>,
  /**
   * A page has that slice of each of the two.
   */
  page: Paging,
};

export type Charts = {
  flow: Flow,
  status: Array<Share>,
  verdicts: Array<Share>,
};

export type CheckLog = {
  commit: string,
  passed: boolean,
  /**
   * Whether the result has only the end of the log.
   */
  isCut: boolean,
  /**
   * Whether the log is only what a check in the merge queue has printed so far.
   */
  isRunning: boolean,
};

export type CheckState = "passed" | "failed" | "waiting" | "none" | "not_run";

export type Commit = {
  id: string,
  author: string,
  message: string,
};

export type Comparison = {
  changes: Changes,
  diff: string,
};

export type Cost = {
  /**
   * Of the part that has a price. Unset if none has.
   */
  amount?: number,
  currency?: string,
  /**
   * The models that have no price. With any, `amount` is partial. `unknown` stands for tokens with no model.
   */
  unpriced?: Array<string>,
  /**
   * The same in a sentence.
   */
  note?: string,
};

export type CostLine = {
  /**
   * A Ticket's id, a project, a model or a date. Unset for a total, and for what belongs to none.
   */
  name?: string,
  /**
   * A Ticket's.
   */
  title?: string,
  tokens: Tokens,
  cost?: Cost,
};

export type CountedResult = {
  id: TicketId,
  title: string,
  titleNote?: string,
  group?: string,
  outcome: ResultOutcome,
  at: Timestamp,
  cost?: Cost,
  toLandMs?: number,
  waitedMs?: number,
};

export type Counts = {
  all: number,
  test: number,
  testAttention: number,
  /**
   * Tickets that need the operator, but last changed before the range.
   */
  earlierAttention: number,
  /**
   * Every Ticket, whatever the range.
   */
  ever: number,
};

export type DecisionOutcome = {
  /**
   * The Tickets that its message has opened or reached.
   */
  tickets: Array<TicketId>,
  trigger: TriggerId,
  state: DecisionState,
  verdict: Verdict | null,
  reason: string | null,
  policyRevision: number | null,
  deferrals: number,
  nextAt: Timestamp | null,
  at: Timestamp,
  actor: string | null,
  text: string,
};

export type DecisionPage = {
  /**
   * Newest first.
   */
  decisions: Array<DecisionOutcome>,
  hasMore: boolean,
};

export type DecisionRow = {
  trigger: TriggerId,
  state: DecisionState,
  verdict: Verdict | null,
  reason: string | null,
  policyRevision: number | null,
  deferrals: number,
  nextAt: Timestamp | null,
  at: Timestamp,
  actor: string | null,
  text: string,
};

export type DecisionState = "pending" | "decided" | "deferred";

export type DeliveryRow = {
  id: OutboundId,
  ticket: TicketId,
  attempts: number,
  nextAt: Timestamp,
  reason: string | null,
  channel: SourceId,
  isSourceRemoved: boolean,
  text: string,
};

export type Disposition = "stored" | "filtered";

export type Doing = "starting" | "stage" | "thinking" | "tool" | "background" | "idle" | "stopping" | "unknown";

export type Failure = {
  ok: false,
  error: Fault,
  preset?: Preset,
  setup?: Setup,
};

export type Fault = {
  code: string,
  cause: Cause,
  message: string,
};

export type Figures = {
  name?: string,
  results: number,
  landed: number,
  firstTry: number,
  revised: number,
  reverted: number,
  discarded: number,
  failed: number,
  cancelled: number,
  nothingToLand: number,
  cost?: Cost,
  routersCost?: Cost,
  costPerLanded?: Cost,
  medianToLandMs?: number,
  waiting?: WaitingShare,
};

export type FileLimits = {
  files: number,
  bytesEach: number,
  bytesTogether: number,
};

export type FileView = {
  ref: string,
  /**
   * Where the worker left it, with the host if that is another.
   */
  place: string,
  /**
   * `left_out` in words.
   */
  why?: string,
  /**
   * From the Ticket's directory, with `/` between its parts.
   */
  path: string,
  /**
   * Known if it is a regular file.
   */
  bytes?: number,
  /**
   * A media type, known if it was read. That of any text is [`TEXT`].
   */
  kind?: string,
  /**
   * Set if the result has only its name.
   */
  leftOut?: LeftOut,
};

export type Findings = {
  verdict: ReviewVerdict,
  summary: string,
  findings: Array<string>,
  overruled: boolean,
  model: string | null,
};

export type Flow = {
  /**
   * Oldest first, ending today.
   */
  days: Array<FlowDay>,
};

export type FlowDay = {
  label: string,
  created: number,
  completed: number,
  failed: number,
};

export type FollowUp = {
  text: string,
  filedAs: TicketId | null,
};

export type GoalProgress = {
  /**
   * The number of its latest plan. It is 0 before the first.
   */
  revision: number,
  /**
   * The steps that are in or were skipped.
   */
  done: number,
  total: number,
  /**
   * The one thing that it waits for, in a sentence. It is unset once the goal has ended.
   */
  waitsFor?: string,
  /**
   * The Ticket of the step that this names.
   */
  step?: TicketId,
};

export type Health = {
  state: HealthState,
  detail: string,
  at: Timestamp,
  /**
   * Failed rounds in a row.
   */
  failures: number,
};

export type HealthState = "ready" | "working" | "error";

export type Hold = "answer" | "dependency" | "budget" | "provider" | "paused" | "stale" | "publish" | "project" | "check" | "red_base" | "review" | "not_before" | "ci_change" | "isolation" | "hourly_limit" | "disk" | "plan" | "steps";

export type HostId = string;

export type HostRow = {
  id: HostId,
  alive: boolean,
  used: number,
  limit: number,
};

export type Inbox = {
  /**
   * The newest of those that need the operator.
   */
  waiting: Array<TicketRow>,
  /**
   * Empty while all work is paused.
   */
  paused: Array<TicketRow>,
  /**
   * Those that are done and need nobody, latest first.
   */
  finished: Array<TicketRow>,
};

export type IntakeCounts = {
  received: number,
  filtered: number,
  ownDropped: number,
};

export type Kpi = {
  needsAttention: number,
  running: number,
  slotLimit: number,
  queued: number,
  doneToday: number,
  failedToday: number,
  deliveryBacklog: number,
};

export type LandingState = "waiting" | "landing" | "landed" | "discarded" | "being_revised" | "revised" | "reverted";

export type LandingView = {
  state: LandingState,
  since: Timestamp,
  base?: string,
  /**
   * Why it does not go on, or how it ended.
   */
  why?: string,
  /**
   * Its place in its project's merge queue. The first is 1.
   */
  place?: number,
  /**
   * What the queue does with it or waits for. This includes `why`.
   */
  activity?: string,
  /**
   * The output of a check in the queue that failed and then passed.
   */
  flake?: string,
  /**
   * The Ticket of the worker that has it for the queue.
   */
  withWorker?: TicketId,
  /**
   * How often it has gone to one.
   */
  rounds: number,
  /**
   * The base's commit that has it.
   */
  commit?: string,
  /**
   * The latest Ticket that was filed to revert it.
   */
  revert?: TicketId,
  /**
   * Whether neither a check nor a reviewer has passed it.
   */
  unchecked: boolean,
};

export type Language = "auto" | "zh" | "en";

export type LeftOut = "too_large" | "no_room" | "outside" | "not_a_file" | "skipped" | "secret" | "missing" | "unreadable" | "elsewhere";

export type LineComment = {
  path: string,
  line: number,
  /**
   * Whether the diff removes the line. Its number is then that of the older file.
   */
  isRemoved: boolean,
  /**
   * The beginning of the line.
   */
  code: string,
  text: string,
};

export type List = "attention" | "all" | "test" | "queued" | "doneToday" | "failedToday";

export type Locale = "en" | "zh";

export type LogKind = "budget/warned" | "channel/dismissed" | "channel/dropped" | "channel/queued" | "channel/retry" | "channel/sent" | "decision/accept" | "decision/deferred" | "decision/escalated" | "decision/ignore" | "decision/need_context" | "decision/queued" | "goal/approved" | "goal/edited" | "goal/gathered" | "goal/planned" | "goal/skipped" | "goal/step-done" | "goal/step-failed" | "landing/delayed" | "landing/discarded" | "landing/flaky" | "landing/moved" | "landing/reverted" | "landing/reverting" | "landing/revising" | "landing/landed" | "landing/queued" | "landing/to-worker" | "landing/waits" | "landing/when-done" | "message" | "note/changed" | "note/suggested" | "policy/saved" | "preview/failed" | "preview/started" | "preview/stopped" | "project/base-merged" | "project/changed" | "project/ci-accepted" | "project/cloned" | "project/collected" | "project/proof" | "project/pull-request" | "project/pushed" | "project/red-base" | "project/refused" | "project/sent-back" | "project/unchecked" | "project/withdrawn" | "project/withheld" | "report/blocked" | "report/done" | "report/failed" | "report/progress" | "review/approved" | "review/changes-requested" | "review/failed" | "review/overruled" | "review/requested" | "review/started" | "router/follow-up" | "router/new-ticket" | "sandbox/refused" | "schedule/quiet" | "schedule/skipped" | "secret/blanked" | "secret/withheld" | "source/disabled" | "source/enabled" | "source/place-allowed" | "source/removed" | "source/round" | "source/upserted" | "thread/closed" | "ticket/blocked-limit" | "ticket/cancelled" | "ticket/continues" | "ticket/created" | "ticket/dismissed" | "ticket/done" | "ticket/escalated" | "ticket/failed" | "ticket/granted" | "ticket/held" | "ticket/host-lost" | "ticket/model" | "ticket/recovered" | "ticket/released" | "ticket/reopened" | "ticket/requeued" | "ticket/restored" | "ticket/started" | "ticket/thread-closed" | "trigger/fanned-out" | "trigger/filtered" | "trigger/opened" | "trigger/queued-for-assessment" | "trigger/stored" | "watchdog/artifact-progress" | "watchdog/failed-after-nudge" | "watchdog/nudged" | "worker/error" | "worker/launched" | "worker/nudged" | "worker/status-requested";

export type Need = "failed" | "blocked" | "budget" | "stale" | "dependency" | "red_base" | "review" | "landing" | "result" | "ci_change" | "isolation" | "plan" | "step";

export type Note = {
  number: number,
  /**
   * Unset if it is for all work.
   */
  project: string | null,
  text: string,
  at: Timestamp,
  /**
   * The first of the Tickets whose workers have suggested it.
   */
  suggestedBy: Array<TicketId>,
  /**
   * Whether only outside Tickets have suggested it.
   */
  isOutside: boolean,
};

export type NoteAction = "list" | "add" | "edit" | "remove" | "accept";

export type NoteOrder = {
  action: NoteAction,
  number?: number,
  text?: string,
  /**
   * For `Add`: its project, if it is not for all work. For `List`: only what applies to that project.
   */
  project?: string,
};

export type NotesView = {
  /**
   * What the order has done. It is empty for a list.
   */
  message: string,
  notes: Array<Note>,
  suggestions: Array<Note>,
  /**
   * How many characters the notes for one Ticket may have together, and the most that any Ticket gets now.
   */
  room: number,
  used: number,
};

export type OldTestsView = {
  /**
   * A sentence that names the files.
   */
  summary: string,
  files: Array<string>,
  /**
   * False if they could not be run on the result's code.
   */
  haveFailed: boolean,
  output: string,
};

export type OutboundId = string;

export type Paging = {
  number: number,
  pages: number,
  total: number,
};

export type PanelAction = "answer" | "pause" | "resume" | "cancel" | "reopen" | "dismiss" | "retry" | "drop" | "land" | "discard" | "revert" | "preview" | "stop_preview" | "approve" | "edit_plan" | "skip" | "follow_up" | "accept" | "revise" | "restore" | "run" | "enable" | "disable";

export type Place = {
  /**
   * When it was stored.
   */
  at: Timestamp,
  /**
   * The store's own number for it, which breaks ties.
   */
  row: number,
};

export type Plan = {
  summary: string,
  steps: Array<PlanStep>,
};

export type PlanStep = {
  id: string,
  title: string,
  text: string,
  /**
   * The ids of the steps that must be in first.
   */
  after: Array<string>,
  /**
   * The goal's own when unset.
   */
  project?: string,
  model?: string,
};

export type PlanView = {
  revision: number,
  /**
   * Whether `approve` would file the steps that are `proposed`.
   */
  awaitsApproval: boolean,
  summary: string,
  /**
   * Each comes after all that it waits for.
   */
  steps: Array<StepView>,
  /**
   * The unfinished steps of the earlier plan that an approval would stop.
   */
  dropped: Array<StepView>,
  /**
   * The results in its other projects, in the order in which they land before the goal's own.
   */
  parts: Array<StepView>,
};

export type PolicyLine = {
  revision: number,
  origin: string,
};

export type Prerequisite = {
  id: TicketId,
  title: string,
  state: State,
};

export type Preset = {
  registered: boolean,
  version: number,
  /**
   * Why it is not registered, and how to mend that.
   */
  conflict?: string,
};

export type PreviewState = "starting" | "running" | "failed" | "stopped";

export type PreviewView = {
  state: PreviewState,
  url?: string,
  /**
   * Why it has stopped, or how it has failed, with the end of its log.
   */
  why?: string,
};

export type Priority = "high" | "normal" | "low";

export type ProjectAction = "list" | "add" | "set" | "remove";

export type ProjectOrder = {
  action: ProjectAction,
  name?: string,
  /**
   * Each is `key=value` with a project's key of the config. An empty value unsets the key.
   */
  keys?: Array<string>,
  dryRun?: boolean,
};

export type ProjectView = {
  name: string,
  path: string,
  /**
   * The commands of a project in the config may hold secrets. They are not shown.
   */
  isInConfig: boolean,
  setup: string | null,
  check: string | null,
  preview: string | null,
  keep: Array<string>,
  /**
   * An added project as the config would have it.
   */
  yaml: string | null,
  tried: TrialState | null,
  /**
   * What the latest trial says to mend.
   */
  advice: string | null,
};

export type ProjectsView = {
  /**
   * What the order has done. It is empty for a list.
   */
  message: string,
  /**
   * After a change this has only the project that was added or set.
   */
  projects: Array<ProjectView>,
};

export type ProofFinding = "pending" | "not_needed" | "no_tests" | "proven" | "passes_without" | "unseen" | "inconclusive";

export type ProofView = {
  commit: string,
  finding: ProofFinding,
  /**
   * The finding, in a sentence.
   */
  summary: string,
  /**
   * How the tests fail without the change, or why the runs say nothing.
   */
  output?: string,
  oldTests?: OldTestsView,
};

export type Range = "today" | "7d" | "all";

export type Refused = {
  count: number,
  /**
   * Of the latest.
   */
  at: Timestamp,
  why: string,
};

export type ReportDetail = {
  state: ReportState,
  next: string | null,
  workspace: string | null,
  at: Timestamp,
};

export type ReportState = "progress" | "done" | "blocked" | "failed";

export type ResultOutcome = "firstTry" | "revised" | "reverted" | "discarded" | "failed" | "cancelled" | "nothingToLand";

export type ResultView = {
  ticket: TicketId,
  /**
   * Unset if this is how its directory looks now.
   */
  storedAt?: Timestamp,
  files: Array<FileView>,
  changes?: Changes,
  check?: CheckLog,
  /**
   * What it lacks and why, a sentence each.
   */
  gaps: Array<string>,
};

export type ReviewVerdict = "approved" | "changes_requested" | "no_verdict";

export type RevisionView = {
  /**
   * The first is 1.
   */
  number: number,
  ticket: TicketId,
  commit: string,
  /**
   * Whether a worker made it to bring the result up to date for the merge queue.
   */
  isForQueue: boolean,
  /**
   * The comments that asked for it.
   */
  comments: Array<LineComment>,
  proof: ProofView | null,
};

export type RunRow = {
  ticket: TicketId,
  status: Status,
  at: Timestamp,
  tokens: Tokens,
  cost: Cost | null,
};

export type ScheduleAction = "add" | "list" | "update" | "enable" | "disable" | "run" | "remove";

export type ScheduleChange = {
  action: ScheduleAction,
  id: ScheduleId,
  cron?: string,
  tz?: string,
  text?: string,
  project?: string,
  model?: string,
};

export type ScheduleId = string;

export type ScheduleRow = {
  id: ScheduleId,
  cron: string,
  tz: string,
  text: string,
  project: string | null,
  model: string | null,
  enabled: boolean,
  stoppedBecause: string | null,
  nextAt: Timestamp | null,
  lastRun: RunRow | null,
};

export type SessionId = string;

export type Setup = {
  language: Language,
  actions: boolean,
  /**
   * The command that runs the CLI, ready for a shell.
   */
  launcher: string | null,
  logs: string,
  warnings: Array<string>,
};

export type Share = {
  key: string,
  value: number,
};

export type SourceId = string;

export type SourceRow = {
  id: SourceId,
  kind: string,
  enabled: boolean,
  cursor: string | null,
  health: Health | null,
  /**
   * The fingerprint.
   */
  token: string | null,
  recent: Array<TriggerRow>,
  /**
   * The latest that were filtered, which admitted ones would push out of `recent`.
   */
  filtered: Array<TriggerRow>,
  refused: Refused | null,
};

export type Stage = "clone" | "setup" | "revert" | "check" | "prove" | "review" | "push" | "pull_request";

export type State = "queued" | "held" | "preparing" | "working" | "planning" | "plan_ready" | "in_steps" | "checking" | "reviewing" | "publishing" | "ready_to_land" | "being_revised" | "revised" | "landing" | "landed" | "reverted" | "discarded" | "done" | "failed" | "cancelled";

export type Stats = {
  since: Timestamp,
  by?: StatsBy,
  total: Figures,
  groups: Array<Figures>,
  needsOperator: number,
  results?: Array<CountedResult>,
};

export type StatsBy = "model" | "project" | "source";

export type Status = "queued" | "running" | "done" | "failed" | "cancelled";

export type StepState = "failed" | "needs_operator" | "working" | "landing" | "held" | "queued" | "waiting" | "proposed" | "done" | "skipped";

export type StepView = {
  id: string,
  title: string,
  /**
   * Set for a step of a plan that has not been approved. After that, its Ticket has it.
   */
  text?: string,
  after: Array<string>,
  project?: string,
  model?: string,
  state: StepState,
  ticket?: TicketId,
  why?: string,
};

export type TicketAnswer = {
  setup: Setup,
  generatedAt: Timestamp,
  ticket: TicketRow,
  /**
   * As it was asked, with nothing around it that is meant for a model.
   */
  request: string,
  attachments: Array<string>,
  /**
   * All that the latest report says.
   */
  text: string | null,
  review: Findings | null,
  /**
   * Unset unless it is on a project.
   */
  wholeResult: WholeResult | null,
  /**
   * Unset unless it is a goal with a plan.
   */
  plan: PlanView | null,
  followUps: Array<FollowUp>,
  /**
   * The later Ticket in which its work goes on.
   */
  continuedAs: TicketId | null,
  /**
   * Whether its result is in the store.
   */
  isStored: boolean,
  /**
   * As in [`TicketView`](crate::inbound::views::answers::TicketView).
   */
  outside: boolean,
  refused: Array<string>,
  /**
   * Unset until it has started.
   */
  directory: string | null,
  /**
   * Oldest first.
   */
  timeline: Array<TimelineEntry>,
  /**
   * Whether earlier entries were left out.
   */
  truncated: boolean,
};

export type TicketId = string;

export type TicketRow = {
  id: TicketId,
  title: string,
  status: Status,
  state: State,
  /**
   * The holds that stop it. `holds` also has the name of a step that needs no slot.
   */
  heldBy: Array<Hold>,
  /**
   * The status, with `done` as `completed`.
   */
  bucket: string,
  report: ReportState | null,
  summary: string | null,
  detail: ReportDetail | null,
  evidence: Array<string>,
  rounds: number,
  blockedRetries: number,
  failure: string | null,
  leads: Array<string>,
  reopenedFrom: TicketId | null,
  reopenedAs: TicketId | null,
  continues: TicketId | null,
  nudgedAt: Timestamp | null,
  needs: Need | null,
  attention: boolean,
  test: boolean,
  /**
   * Which of `attention`, `all` and `test` have it.
   */
  lists: Array<List>,
  createdAt: Timestamp,
  updatedAt: Timestamp,
  endedAt: Timestamp | null,
  /**
   * When its worker was last seen to advance.
   */
  activeAt: Timestamp | null,
  holds: Array<Hold>,
  heldBecause: string | null,
  commitToAccept: string | null,
  waitsFor: Stage | null,
  resumesAt: Timestamp | null,
  after: Array<TicketId>,
  priority: Priority,
  project: string | null,
  branch: string | null,
  unchecked: string | null,
  protected: Array<string>,
  pullRequest: string | null,
  link: string | null,
  host: HostId | null,
  /**
   * The Source through which it came.
   */
  source: string | null,
  /**
   * The worker's Session, if it is on this host.
   */
  sessionId: SessionId | null,
  tokens: Tokens,
  cost: Cost | null,
  model: string | null,
  /**
   * The models that could not finish it.
   */
  earlierModels: Array<string>,
  /**
   * What may be done to it here. Empty while the panel is read-only.
   */
  actions: Array<PanelAction>,
  /**
   * What its state allows, whether or not the panel is read-only.
   */
  possible: Array<PanelAction>,
  /**
   * Unset unless it is on a project.
   */
  check: CheckState | null,
  proof: ProofView | null,
  preview: PreviewView | null,
  /**
   * The Ticket whose landed result it takes back.
   */
  reverts: TicketId | null,
  goal: GoalProgress | null,
  /**
   * The goal that it works for.
   */
  partOf: TicketId | null,
  verdict: ReviewVerdict | null,
  landing: LandingView | null,
};

export type TimelineEntry = {
  at: Timestamp,
  /**
   * `request`, `message/<role>`, `report/<state>`, or a kind of the log.
   */
  kind: string,
  text: string | null,
};

export type Timestamp = number;

export type Tokens = {
  input: number,
  output: number,
  /**
   * Shown, but not counted against a budget.
   */
  cacheRead: number,
};

export type TrialState = "pending" | "passed" | "failed";

export type TriggerId = string;

export type TriggerOutcome = {
  /**
   * Unset unless it was for the assessor to decide.
   */
  decision: DecisionRow | null,
  /**
   * The Tickets that it has opened or reached.
   */
  tickets: Array<TicketId>,
  id: TriggerId,
  disposition: Disposition,
  reason: string | null,
  /**
   * What the reason is about: the sender, the conversation, or what the body lacks.
   */
  value: string | null,
  actor: string | null,
  at: Timestamp,
  text: string,
};

export type TriggerPage = {
  /**
   * Newest first.
   */
  triggers: Array<TriggerOutcome>,
  hasMore: boolean,
  /**
   * Where the next page starts. Nothing older has been searched, so even an empty page can have one.
   */
  next: Place | null,
};

export type TriggerRow = {
  id: TriggerId,
  disposition: Disposition,
  reason: string | null,
  /**
   * What the reason is about: the sender, the conversation, or what the body lacks.
   */
  value: string | null,
  actor: string | null,
  at: Timestamp,
  text: string,
};

export type Undo = {
  action: PanelAction,
  id: string | null,
  /**
   * For a pause: since when all work was paused after it.
   */
  pausedAt: Timestamp | null,
  /**
   * For a pause of all work: the Tickets that were paused before it.
   */
  stayPaused: Array<TicketId>,
  /**
   * For a message that was given up: whether it was still being tried.
   */
  wasPending: boolean,
};

export type Verdict = "accept" | "ignore" | "need_context";

export type ViewParams = {
  /**
   * An unknown one means `all`.
   */
  range?: Range,
  list?: List,
  q?: string,
  page?: number,
  pageSize?: number,
  deliveryPage?: number,
};

export type WaitingShare = {
  results: number,
  waitedMs: number,
  toLandMs: number,
};

export type WholeResult = {
  /**
   * Oldest first. It is empty until the first Ticket is done.
   */
  revisions: Array<RevisionView>,
  /**
   * The Ticket that has the newest revision or is making the next.
   */
  newest: TicketId,
  /**
   * The results that have to land first. `land` brings them along.
   */
  buildsOn: Array<Prerequisite>,
  /**
   * If it has landed: the later results that were built on it, and have landed too.
   */
  builtOnIt: Array<Prerequisite>,
  /**
   * Of all its revisions with their reviews and conflicts.
   */
  tokens: Tokens,
  cost: Cost | null,
};

export type WorkerRow = {
  id: TicketId,
  /**
   * A test Ticket shows only that it takes a slot, so it has no title and no summary here.
   */
  title: string | null,
  summary: string | null,
  host: HostId,
  sessionId: SessionId | null,
  doing: Doing,
  tool: string | null,
  stage: Stage | null,
  activeAt: Timestamp,
  tokens: Tokens,
  cost: Cost | null,
};

export type Workload = {
  /**
   * The latest results that wait for `land` or `discard`.
   */
  toReview: Array<TicketRow>,
  toReviewTotal: number,
  /**
   * The merge queues, project by project and each in its order.
   */
  landing: Array<TicketRow>,
  schedules: Array<ScheduleRow>,
  /**
   * The last seven days on which anything was spent, latest first.
   */
  costs: Array<CostLine>,
  notes: NotesView,
  /**
   * What a new Ticket can be given.
   */
  projects: Array<string>,
  models: Array<string>,
};
