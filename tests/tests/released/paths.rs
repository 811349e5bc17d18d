//! Every public path of version 1.0.0. Nothing may ever be taken out of these lists.

use std::any::TypeId;

#[expect(unused_imports, reason = "that they compile is the test")]
mod still_compile {
    use concierge_assessor::ModelAssessor;
    use concierge_domain::limits::{
        AFTER, EVIDENCE_NAMES, HOPS, LEAD_CHARS, LEADS, NAME_CHARS, PAGE_BYTES, POLICY_CHARS, RETRY_AFTER_S,
        TEXT_CHARS, TITLE_CHARS,
    };
    use concierge_domain::{
        Agenda, Concierge, Duty, Job, NewSource, Ports, Tenure, UPGRADED, acting_host, problem_alert,
    };
    use concierge_dsh::{Bridge, Core, Hello, PRESET_VERSION, Welcome};
    use concierge_github::GitHub;
    use concierge_panel::{Cause, Engine, Preset, Setup, router as panel_router};
    use concierge_ports::json::{MOST_VALUES, count_values};
    use concierge_ports::rows::{Cell, FromRow, Page as RowPage, Record, Row, RowCounts, TABLES};
    use concierge_ports::{
        ALERTS_LISTED, Access, Act, Action, Activity, Addressed, Alert, AllowList, Artefact, Ask, AskBatch, AskMemo,
        Asked, AssessmentCounts, Assessor, AttentionItem, AttentionKind, Audience, Base, Blob, BlobId, Board,
        BoardQuery, Caller, Census, Change, Channel, ChannelStore, ChannelSurvey, Channels, Charts, Checkout, Claim,
        Class, Clock, Closure, ClosureOutcome, Collected, Commits, CommonConfig, Completion, Condition, ContentStore,
        Control, ControlAction, Controlled, Counts, DatabaseClock, Day, Decision, DecisionLine, DecisionRow,
        DecisionState, DecisionStore, Delivery, DeliveryRow, Demand, Derivation, Desk, Disposition, Doing, DroppedLine,
        EVENT_BYTES, Edge, Effect, EffectId, Ending, Entropy, Environment, Error, Event, Excerpt, Extent, Flag, Flags,
        Flow, FlowDay, Followed, Followers, Following, Forbidden, Happening, HarnessSignals, Health, HealthState, Hold,
        Hop, Host, HostId, HostLine, HostRow, HostState, IfMissing, Intake, IntakeCounts, IntakeOutcome, KindConfig,
        Kpi, Language, Leftover, Lineage, List, Listed, Listing, LogEntry, Marks, Message, MessageId, Model, ModelCall,
        ModelError, Moment, Nature, Need, NewPullRequest, NewReport, Notice, Notifier, OWN_MESSAGE, Observation,
        OpenCounts, OpenLine, OpenedPullRequest, Opinion, Order, Origin, Outage, Outbound, OutboundId, OutboundState,
        OutboxStore, Overview, Page, Paged, Paging, Panel, PanelAction, PanelQuery, PanelStore, PanelView, Permission,
        Policy, PolicyLine, Polling, Presence, Priority, Producer, Project, ProjectNames, Prompt, PromptCount,
        PromptId, PullRequest, Pulse, Question, Ran, Range, Read, Reason, Receipt, Refusal, Remark, Reopen, Reopened,
        ReplyTo, Report, ReportDetail, ReportState, Reported, Repositories, RepositoryError, Rescue, Round, Routed,
        Router, RouterId, RouterState, RouterStore, Scope, SecretPlace, Secrets, SendFailure, Sent, SessionError,
        SessionId, Sessions, Settings, Share, Shell, ShellCall, Site, Situation, Slice, Slots, Source, SourceBrief,
        SourceDetail, SourceId, SourceKind, SourceLine, SourceRow, SourceStore, SourceView, Spend, Stage, Standing,
        StandingState, StandingStore, Status, StatusRequested, StopManner, Store, StoreError, StoreResult, Story,
        Subscription, Survey, Surveyed, Tally, Thread, ThreadKey, ThreadState, Ticket, TicketDetail, TicketId,
        TicketLine, TicketQuery, TicketRow, TicketState, TicketStore, TicketView, Timestamp, Tokens, Trigger,
        TriggerId, TriggerLine, TriggerQuery, TriggerRow, UNMODELLED, Unanswered, Verdict, WORKER_PREFIX, Watch,
        Window, WorkTree, Worker, WorkerRow, Workspace, WorkspaceError, Write, branch_of, owner_of,
    };
    use concierge_postgres::{Address, Import, PostgresStore};
    use concierge_sqlite::{EngineLock, OpenError, SqliteStore, back_up};
    use concierge_webhook::{Webhook, router};
    use concierge_workspace::{Clones, Directories, PARTIAL_PREFIXES, base_of, git_version, root};
}

#[test]
fn a_released_name_is_the_same_type_as_its_successor() {
    use concierge_ports::{self as released, inbound, outbound, records, store};

    fn same<Old: ?Sized + 'static, New: ?Sized + 'static>() {
        assert_eq!(TypeId::of::<Old>(), TypeId::of::<New>(), "{}", std::any::type_name::<New>());
    }
    same::<released::Class, store::board::TicketClass>();
    same::<dyn released::Desk, dyn inbound::tools::Tools>();
    same::<released::Ending, outbound::sessions::TurnEnding>();
    same::<released::Happening, inbound::views::panel::tickets::TimelineEntry>();
    same::<released::Ran, outbound::shell::CommandOutput>();
    same::<released::Read, inbound::tools::ReadRequest>();
    same::<released::Site, outbound::repositories::CloneSite>();
    same::<released::Standing, records::installation::Installation>();
    same::<released::StandingState, records::installation::InstallationState>();
    same::<dyn released::StandingStore, dyn store::traits::InstallationStore>();
    same::<released::Story, inbound::views::panel::tickets::TicketTimeline>();
    same::<released::Survey, inbound::tools::SourcesQuery>();
    same::<released::Surveyed, inbound::views::sources::SourcesOverview>();
    same::<concierge_domain::Tenure, concierge_domain::LeaseTerm>();
}
