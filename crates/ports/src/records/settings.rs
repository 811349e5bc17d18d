//! The validated config, as the rules need it.

use std::time::Duration;

use crate::codes;
use crate::records::destination::Destination;
use crate::records::grant::Grant;
use crate::records::ids::{HostId, SessionId};
use crate::records::money::{Money, Prices};
use crate::records::projects::Projects;
use crate::records::source::SecretPlace;
use crate::records::ticket::Permission;
use crate::why::Locale;

pub const DEFAULT_TEST_MARKERS: [&str; 4] = ["probe/", "smoke", "冒烟", "测试"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub host: HostId,
    /// This machine and its state directory.
    pub home: String,
    pub lease: Duration,
    /// So that it can be kept out of reports and outbound text.
    pub database_password: Option<SecretPlace>,
    pub concurrency: u32,
    pub router_batch: Duration,
    pub inline_chars: usize,
    /// Hears the notices that have no filing Session.
    pub router_session: SessionId,
    pub worker_preset: Option<String>,
    pub worker_permission: Permission,
    /// For every Ticket.
    pub grants: Vec<Grant>,
    pub own_places: OwnPlaces,
    /// As the operator wrote them. Unset, they are the Harness's default.
    pub worker_model: Option<String>,
    pub review_model: Option<String>,
    pub prices: Prices,
    /// Only a label for amounts.
    pub currency: Option<String>,
    pub test_markers: Vec<String>,
    pub blocked_retries: u32,
    pub loop_repeat_limit: u32,
    pub watchdog_interval: Duration,
    pub idle_fail: Duration,
    pub tool_call_limit: Duration,
    pub loop_call_limit: u32,
    pub resume_max_age: Duration,
    // Zero turns a budget off.
    pub ticket_token_budget: u64,
    pub daily_token_budget: u64,
    pub ticket_cost_budget: Money,
    pub daily_cost_budget: Money,
    pub ticket_run_limit: Duration,

    pub panel_actions: bool,
    pub language: Language,
    pub semantic_assessment: bool,
    pub assessor_timeout: Duration,
    pub assessor_tick: Duration,
    pub assessor_batch: u32,
    pub defer_base: Duration,
    pub max_deferrals: u32,
    pub channel_tick: Duration,
    /// The destinations of `notify`, and then that of `notifyUrl`.
    pub notify: Vec<Destination>,
    /// Where the operator's browser reaches the Harness.
    pub public_url: Option<String>,
    /// Directories of this machine that no outbound text may name.
    pub local_paths: Vec<String>,

    pub projects: Projects,
    /// For `setup`, `check` and each git command.
    pub command_limit: Duration,
    /// Whether the clones, branches and Sessions of landed work go by themselves.
    pub clean_up: bool,
}

impl Settings {
    /// `local_paths`, and the repositories that were added beside the config's.
    pub fn private_paths(&self) -> Vec<String> {
        let added = self.projects.iter().filter(|(name, _)| !self.projects.is_configured(name));
        self.local_paths.iter().chain(added.map(|(_, project)| &project.path)).cloned().collect()
    }
}

/// What belongs to the Harness or to us, and is kept from every worker.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnPlaces {
    pub harness_home: String,
    pub state_dir: String,
    /// The database's servers and the Harness's public address, each as `host:port`.
    pub servers: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            host: "local".into(),
            home: String::new(),
            lease: Duration::from_mins(1),
            database_password: None,
            concurrency: 3,
            router_batch: Duration::from_millis(800),
            inline_chars: 2400,
            router_session: "concierge-router".into(),
            worker_preset: None,
            worker_permission: Permission::WorkspaceWrite,
            grants: Vec::new(),
            own_places: OwnPlaces::default(),
            worker_model: None,
            review_model: None,
            prices: Prices::default(),
            currency: None,
            test_markers: DEFAULT_TEST_MARKERS.map(String::from).into(),
            blocked_retries: 3,
            loop_repeat_limit: 3,
            watchdog_interval: Duration::from_secs(5 * 60),
            idle_fail: Duration::from_secs(20 * 60),
            tool_call_limit: Duration::from_hours(2),
            loop_call_limit: 8,
            resume_max_age: Duration::from_hours(72),
            ticket_token_budget: 10_000_000,
            daily_token_budget: 50_000_000,
            ticket_cost_budget: Money::ZERO,
            daily_cost_budget: Money::ZERO,
            ticket_run_limit: Duration::from_hours(4),
            panel_actions: false,
            language: Language::Auto,
            semantic_assessment: true,
            assessor_timeout: Duration::from_mins(1),
            assessor_tick: Duration::from_mins(1),
            assessor_batch: 5,
            defer_base: Duration::from_mins(15),
            max_deferrals: 3,
            channel_tick: Duration::from_secs(1),
            notify: Vec::new(),
            public_url: None,
            local_paths: Vec::new(),
            projects: Projects::default(),
            command_limit: Duration::from_mins(30),
            clean_up: true,
        }
    }
}

codes! { "snake_case",
    #[derive(Default)]
    pub enum Language { #[default] Auto, Zh, En }
}

impl Language {
    /// Unset for `auto`, which leaves the choice to whoever is being answered.
    pub fn locale(self) -> Option<Locale> {
        match self {
            Self::Auto => None,
            Self::Zh => Some(Locale::Chinese),
            Self::En => Some(Locale::English),
        }
    }
}
