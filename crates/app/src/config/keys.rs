//! Every config key, and where its value goes.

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
}

/// `"name": reader(arguments) => field`. With `_` for a field, the value is only checked.
macro_rules! keys {
    ($config:ident; $($name:literal: $read:ident($($least:literal)?) $(.$then:ident($with:expr))? => $field:expr,)*) => {
        &[$(Key {
            name: $name,
            set: |#[allow(unused_variables)] $config, value| {
                $field = $read(value $(, $least)?)$(.$then($with))??;
                Ok(())
            },
        },)*]
    };
}

pub const KEYS: &[Key] = keys! { config;
    "stateDir": path().map(Some) => config.state_dir,
    "concurrency": count(1) => config.settings.concurrency,
    "inlineChars": count(200).map(|chars| chars as usize) => config.settings.inline_chars,
    "routerBatchMs": millis(0) => config.settings.router_batch,
    "routerPresetId": text() => config.router_preset_id,
    "routerSessionId": text().map(Into::into) => config.settings.router_session,
    "workerPreset": text().map(Some) => config.settings.worker_preset,
    "workerPermission": code() => config.settings.worker_permission,
    "grant": grants() => config.settings.grants,
    "workerModel": models().map(Some) => config.settings.worker_model,
    "reviewModel": models().map(Some) => config.settings.review_model,
    "prices": prices() => config.settings.prices,
    "currency": currency().map(Some) => config.settings.currency,
    "testMarkers": texts() => config.settings.test_markers,

    "blockedRetries": count(1) => config.settings.blocked_retries,
    "loopRepeatLimit": count(1) => config.settings.loop_repeat_limit,
    "watchdogIntervalMs": millis(1000) => config.settings.watchdog_interval,
    "idleFailMs": millis(1000) => config.settings.idle_fail,
    "toolCallLimitMs": millis(1000) => config.settings.tool_call_limit,
    "loopCallLimit": count(2) => config.settings.loop_call_limit,
    "resumeMaxAgeMs": millis(1000) => config.settings.resume_max_age,
    "ticketTokenBudget": number(0) => config.settings.ticket_token_budget,
    "dailyTokenBudget": number(0) => config.settings.daily_token_budget,
    "ticketCostBudget": money() => config.settings.ticket_cost_budget,
    "dailyCostBudget": money() => config.settings.daily_cost_budget,
    "ticketRunLimitMs": millis(0) => config.settings.ticket_run_limit,

    "panelActions": flag() => config.settings.panel_actions,
    "language": code() => config.settings.language,
    "semanticAssessment": flag() => config.settings.semantic_assessment,
    "assessorSessionId": text() => _,
    "assessorTimeoutMs": millis(1000) => config.settings.assessor_timeout,
    "assessorTickMs": millis(1000) => config.settings.assessor_tick,
    "assessorBatch": count(1) => config.settings.assessor_batch,
    "deferBaseMs": millis(1000) => config.settings.defer_base,
    "maxDeferrals": count(1) => config.settings.max_deferrals,
    "channelTickMs": millis(0).map(|tick| tick.max(Duration::from_millis(50))) => config.settings.channel_tick,
    "notifyUrl": url().map(Some) => config.notify_url,
    "notify": destinations() => config.settings.notify,
    "publicUrl": public_url().map(Some) => config.settings.public_url,

    "database": database().map(Some) => config.database,
    "databasePasswordFile": path().map(Some) => config.password_file,
    "databasePasswordEnv": variable().map(Some) => config.password_variable,
    "hostId": host_id().map(Some) => config.host_id,
    "leaseMs": millis(1000) => config.settings.lease,
    "projects": projects() => config.settings.projects,
    "commandLimitMs": millis(1000) => config.settings.command_limit,
    "cleanUp": flag() => config.settings.clean_up,
};
