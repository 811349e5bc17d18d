//! `concierge cost`, and the day's figure beside its tokens.

use concierge_ports::inbound::commands::CostQuery;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::cost::{Cost, CostReport, CostsBy};
use concierge_ports::records::time::Day;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::traits::SpendingQuery;

use crate::concierge::{Concierge, days};
use crate::costs::lines;
use crate::ticket::{cost, view};

const USUAL_LINES: usize = 50;

impl Concierge {
    pub(crate) async fn spent_on_day(&self, day: Day) -> Result<(Tokens, Option<Cost>), Error> {
        // The total is read first, so that a call between the two reads is not taken for one with no model.
        let total = self.store().daily_spend(day.start).await?;
        Ok((total, cost::of_total(&self.settings, total, &self.usage_on(day).await?)))
    }

    /// Each token counts once, under the Ticket that spent it. A reopened Ticket's own view also includes its
    /// predecessors' tokens.
    pub async fn costs(&self, CostQuery { by, since, until, project, limit }: CostQuery) -> Result<CostReport, Error> {
        let [from, until] = days::span(&*self.ports.clock, since.as_deref(), until.as_deref())?;
        let query =
            SpendingQuery { from, until, project: project.clone(), tickets: None, by_ticket: by == CostsBy::Ticket };
        let rows = self.store().spending(query).await?;
        self.require_known_project(project.as_ref().filter(|_| rows.is_empty())).await?;
        let mut lines = lines::grouped(&self.settings, &*self.ports.clock, &rows, by);
        let limit = limit.unwrap_or(USUAL_LINES);
        let more = lines.len().saturating_sub(limit);
        lines.truncate(limit);
        for line in lines.iter_mut().filter(|_| by == CostsBy::Ticket) {
            if let Some(id) = &line.name {
                line.title = self.store().ticket(&id.as_str().into()).await?.map(|ticket| view::line(&ticket).title);
            }
        }
        Ok(CostReport { by, lines, more, total: lines::total(&self.settings, &rows) })
    }
}
