//! What a request can say.

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use concierge_ports::inbound::panel::Start;
use concierge_ports::inbound::panel_query::{List, PanelQuery};
use concierge_ports::inbound::tools::{Ask, ScheduleAction, ScheduleOrder};
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::{ScheduleId, SourceId, TicketId};
use concierge_ports::records::result::ResultPart;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::Place;
use concierge_ports::why::{self, Locale};
use serde::Deserialize;
use ts_rs::TS;

use crate::wire::{Cause, Failure};

pub type Params<T> = Result<Query<T>, QueryRejection>;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ViewParams {
    /// An unknown one means `all`.
    #[ts(as = "Option<concierge_ports::inbound::panel_query::Range>", optional)]
    range: Option<String>,
    list: Option<List>,
    q: Option<String>,
    page: Option<u32>,
    page_size: Option<u32>,
    delivery_page: Option<u32>,
}

impl ViewParams {
    pub fn into_query(self, locale: Locale) -> PanelQuery {
        PanelQuery {
            range: self.range.and_then(|range| range.trim().parse().ok()).unwrap_or_default(),
            list: self.list,
            search: self.q.unwrap_or_default(),
            page: self.page.unwrap_or(1),
            page_size: self.page_size,
            delivery_page: self.delivery_page.unwrap_or(1),
            locale,
        }
    }
}

/// Every route takes this.
#[derive(Deserialize)]
pub struct LanguageParams {
    #[serde(default)]
    pub lang: Locale,
}

/// Every POST takes this.
#[derive(Deserialize)]
pub struct KeyParams {
    pub key: Option<String>,
}

#[derive(Deserialize)]
pub struct StoryParams {
    pub id: TicketId,
}

#[derive(Deserialize)]
pub struct PartParams {
    id: TicketId,
    /// `diff`, `check`, `file/<path>` or `picture/<id>`.
    name: String,
}

impl PartParams {
    pub fn split(self) -> Result<(TicketId, ResultPart), Failure> {
        let file = self.name.strip_prefix("file/").map(|path| ResultPart::File(path.into()));
        let object = self.name.strip_prefix("picture/").filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let named = file.or(object.map(|object| ResultPart::Picture(object.into())));
        let part =
            [ResultPart::Diff, ResultPart::CheckLog].into_iter().chain(named).find(|part| part.name() == self.name);
        Ok((self.id, part.ok_or_else(|| Failure::new(Cause::BadRequest, why::part_name_invalid()))?))
    }
}

#[derive(Deserialize)]
pub struct ComparisonParams {
    pub id: TicketId,
    pub from: Option<usize>,
    pub to: Option<usize>,
}

#[derive(Deserialize)]
pub struct TriggerParams {
    pub source: SourceId,
    pub q: Option<String>,
    page: Option<u32>,
    /// These two are the `next` of the page before.
    at: Option<Timestamp>,
    row: Option<i64>,
}

impl TriggerParams {
    pub fn start(&self) -> Start {
        let row = self.row.map_or(Place::NEWEST.row, |row| row.try_into().unwrap_or(0));
        self.page.map_or(Start::From(Place { at: self.at.unwrap_or(Place::NEWEST.at), row }), Start::Page)
    }
}

#[derive(Deserialize)]
pub struct DecisionParams {
    pub q: Option<String>,
    pub page: Option<u32>,
}

/// An update keeps what is unset, and drops what is empty.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ScheduleChange {
    action: ScheduleAction,
    id: ScheduleId,
    cron: Option<String>,
    tz: Option<String>,
    text: Option<String>,
    project: Option<String>,
    model: Option<String>,
}

impl From<ScheduleChange> for ScheduleOrder {
    fn from(ScheduleChange { action, id, cron, tz, text, project, model }: ScheduleChange) -> Self {
        Self { action, id: Some(id), cron, zone: tz, text, project, model }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewTicket {
    text: String,
    project: String,
    model: String,
    plan: Option<Checkbox>,
    /// The shim has saved these from the form.
    files: Vec<Upload>,
}

/// JSON has a boolean. A form sends `on` for a box that is ticked, and nothing for one that is not.
#[derive(Deserialize)]
#[serde(untagged, expecting = "plan must be true or false")]
enum Checkbox {
    Json(bool),
    Form(Ticked),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ticked {
    On,
}

#[derive(Deserialize)]
struct Upload {
    path: String,
    name: String,
}

impl From<NewTicket> for Ask {
    fn from(NewTicket { text, project, model, plan, files }: NewTicket) -> Self {
        let [project, model] = [project, model].map(|name| Some(name).filter(|name| !name.is_empty()));
        let files = files.into_iter().map(|Upload { path, name }| FileSource::Given { path, name }).collect();
        let plan = matches!(plan, Some(Checkbox::Json(true) | Checkbox::Form(Ticked::On)));
        Self { text, project, model, plan, files, ..Self::default() }
    }
}
