//! Query strings.

use concierge_ports::inbound::panel_query::{List, PanelQuery};
use concierge_ports::records::ids::TicketId;
use serde::Deserialize;
use ts_rs::TS;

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

impl From<ViewParams> for PanelQuery {
    fn from(params: ViewParams) -> Self {
        Self {
            range: params.range.and_then(|range| range.trim().parse().ok()).unwrap_or_default(),
            list: params.list,
            search: params.q.unwrap_or_default(),
            page: params.page.unwrap_or(1),
            page_size: params.page_size,
            delivery_page: params.delivery_page.unwrap_or(1),
        }
    }
}

#[derive(Deserialize)]
pub struct StoryParams {
    pub id: TicketId,
}
