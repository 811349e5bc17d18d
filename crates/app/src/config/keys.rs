//! Every config key, where its value goes, and what docs/config.md says of it.

use std::time::Duration;

use concierge_ports::why::Why;
use serde_json::Value;

use super::Config;
use super::grants::grants;
use super::notify::destinations;
use super::prices::{currency, money, prices};
use super::projects::projects;
use super::values::{
    code, count, database, flag, host_id, millis, models, number, path, public_url, text, texts, url, variable,
};

pub struct Key {
    pub name: &'static str,
    pub set: fn(&mut Config, &Value) -> Result<(), Why>,
    #[cfg(test)]
    pub entry: Entry,
}

/// A key's place and words in the reference.
#[cfg(test)]
pub struct Entry {
    pub heading: &'static str,
    pub meaning: &'static str,
    /// A test checks that setting it changes nothing.
    pub default: fn() -> Option<Value>,
    pub least: &'static [u64],
}

/// `"name" = default: reader(least) => field`, under a heading. With `_` for a field, the value is only checked.
macro_rules! keys {
    ($config:ident; $($heading:literal {$(
        #[doc = $meaning:literal]
        $name:literal $(= $default:tt)?: $read:ident($($least:literal)?) $(.$then:ident($with:expr))? => $field:expr,
    )*})*) => {
        &[$($(Key {
            name: $name,
            set: |#[allow(unused_variables)] $config, value| {
                $field = $read(value $(, $least)?)$(.$then($with))??;
                Ok(())
            },
            #[cfg(test)]
            entry: Entry {
                heading: $heading,
                meaning: $meaning,
                default: || [$(serde_json::json!($default))?].into_iter().next(),
                least: &[$($least)?],
            },
        },)*)*]
    };
}

pub const KEYS: &[Key] = keys! { config;
    "Tickets" {
        /// Where the database, logs and workers' files are. The default is `$DSH_HOME/dsh-concierge`
        "stateDir": path().map(Some) => config.state_dir,
        /// How many workers run at once on this host
        "concurrency" = 3: count(1) => config.settings.concurrency,
        /// Longer text is passed to models by reference
        "inlineChars" = 2400: count(200).map(|chars| chars as usize) => config.settings.inline_chars,
        /// Notices this close together become one message
        "routerBatchMs" = 800: millis(0) => config.settings.router_batch,
        /// The Router preset's id
        "routerPresetId" = "concierge-router": text() => config.router_preset_id,
        /// The chat that shows work that no chat asked for
        "routerSessionId" = "concierge-router": text().map(Into::into) => config.settings.router_session,
        /// The workers' preset, in place of `standard`
        "workerPreset": text().map(Some) => config.settings.worker_preset,
        /// What workers may write. It can also be `read-only`, or `danger-full-access`, which turns isolation off
        "workerPermission" = "workspace-write": code() => config.settings.worker_permission,
        /// [What else workers may reach](isolation.md): lists under `read`, `hosts`, `ports`, `sockets`, `env` and `tools`
        "grant": grants() => config.settings.grants,
        /// A request with one of these words is shown as a test
        "testMarkers" = ["probe/", "smoke", "冒烟", "测试"]: texts() => config.settings.test_markers,
    }
    "Models" {
        /// The workers' [model](models.md), or a list from cheap to strong
        "workerModel": models().map(Some) => config.settings.worker_model,
        /// The same for reviewers
        "reviewModel": models().map(Some) => config.settings.review_model,
        /// Each model's `input`, `output` and optional `cachedInput` price for a million tokens
        "prices": prices() => config.settings.prices,
        /// The label after each amount
        "currency": currency().map(Some) => config.settings.currency,
    }
    "Supervision" {
        /// Tokens for one Ticket. 0 turns any budget off
        "ticketTokenBudget" = 10_000_000: number(0) => config.settings.ticket_token_budget,
        /// Tokens for workers, Routers and the assessor in a calendar day
        "dailyTokenBudget" = 50_000_000: number(0) => config.settings.daily_token_budget,
        /// Money for one Ticket
        "ticketCostBudget" = 0: money() => config.settings.ticket_cost_budget,
        /// Money for a day
        "dailyCostBudget" = 0: money() => config.settings.daily_cost_budget,
        /// The budget of running time for one Ticket
        "ticketRunLimitMs" = 14_400_000: millis(0) => config.settings.ticket_run_limit,
        /// How often workers are [checked on](supervision.md)
        "watchdogIntervalMs" = 300_000: millis(1000) => config.settings.watchdog_interval,
        /// After this many of those with no progress, a report is demanded
        "loopRepeatLimit" = 3: count(1) => config.settings.loop_repeat_limit,
        /// After a silence this long, a report is demanded too
        "idleFailMs" = 1_200_000: millis(1000) => config.settings.idle_fail,
        /// How long a silent tool call counts as work
        "toolCallLimitMs" = 7_200_000: millis(1000) => config.settings.tool_call_limit,
        /// One call with one result this many times in a row is a loop
        "loopCallLimit" = 8: count(2) => config.settings.loop_call_limit,
        /// This many unanswered `blocked` reports in a row fail a Ticket
        "blockedRetries" = 3: count(1) => config.settings.blocked_retries,
        /// After a restart, Tickets idle for longer wait for you
        "resumeMaxAgeMs" = 259_200_000: millis(1000) => config.settings.resume_max_age,
    }
    "Panel and notifications" {
        /// Let the [panel](panel.md) act as well as show
        "panelActions" = false: flag() => config.settings.panel_actions,
        /// `zh` or `en` fixes the language of the panel, notifications and replies, but not of workers
        "language" = "auto": code() => config.settings.language,
        /// A list of [destinations](notifications.md)
        "notify": destinations() => config.settings.notify,
        /// A URL that gets a POST whenever something needs you
        "notifyUrl": url().map(Some) => config.notify_url,
        /// Where your browser reaches the Harness, for links
        "publicUrl": public_url().map(Some) => config.settings.public_url,
    }
    "Sources" {
        /// Have a model, the [assessor](sources.md), decide which messages open Tickets
        "semanticAssessment" = true: flag() => config.settings.semantic_assessment,
        /// The limit for one assessment
        "assessorTimeoutMs" = 60_000: millis(1000) => config.settings.assessor_timeout,
        /// How many run at once
        "assessorBatch" = 5: count(1) => config.settings.assessor_batch,
        /// The wait after a failed one, which doubles each time
        "deferBaseMs" = 900_000: millis(1000) => config.settings.defer_base,
        /// After this many failures, the message is ignored and you are told
        "maxDeferrals" = 3: count(1) => config.settings.max_deferrals,
        /// The longest sleep between looks for deferred assessments
        "assessorTickMs" = 60_000: millis(1000) => config.settings.assessor_tick,
        /// The same for replies to retry
        "channelTickMs" = 1000: millis(0).map(|tick| tick.max(Duration::from_millis(50))) => config.settings.channel_tick,
        /// Accepted, with no effect
        "assessorSessionId": text() => _,
    }
    "Several hosts" {
        /// A `postgres://` URL without a password, which [hosts](hosts.md) share
        "database": database().map(Some) => config.database,
        /// The file that holds its password
        "databasePasswordFile": path().map(Some) => config.password_file,
        /// Or the variable that does
        "databasePasswordEnv": variable().map(Some) => config.password_variable,
        /// This host's name there, in place of the machine's
        "hostId": host_id().map(Some) => config.host_id,
        /// How long a silent host keeps its Tickets
        "leaseMs" = 60_000: millis(1000) => config.settings.lease,
    }
    "Projects" {
        /// The [repositories](projects.md) by name, each with the keys below
        "projects": projects() => config.settings.projects,
        /// The limit for `setup`, `check` and each git command
        "commandLimitMs" = 1_800_000: millis(1000) => config.settings.command_limit,
        /// Remove the clones, branches and Sessions of landed work
        "cleanUp" = true: flag() => config.settings.clean_up,
    }
};
