//! The figures of the same month, after ten years of work and after one.

use std::time::Duration;

use anyhow::{Result, ensure};
use concierge_ports::inbound::stats::StatsQuery;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::{Landing, ResultState, Revision};
use concierge_ports::records::life::{Ending, Life};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::tokens::{ROUTERS, Spending, Tokens};
use concierge_ports::store::change::{Change, Write};
use concierge_tests::World;

use crate::figures::{Samples, Target, ratio};
use crate::rig;

const TICKETS_A_YEAR: u32 = 10_000;
const YEAR: Duration = Duration::from_hours(24 * 365);
const ROUNDS: usize = 30;

pub async fn measure() -> Result<()> {
    let worlds = [after(10).await?, after(1).await?];
    let mut samples: [Samples; 2] = Default::default();
    for _ in 0..ROUNDS {
        for (world, samples) in worlds.iter().zip(&mut samples) {
            let total = samples.time(world.core.stats(StatsQuery::default())).await?.total;
            ensure!((800..900).contains(&total.landed) && total.cost.is_some(), "{total:?}");
        }
    }
    let [long, short] = samples.map(|samples| samples.percentile(50));
    ratio("The figures of 30 days, at 100,000 Tickets against 10,000 (p50)", long, short, "ms", Target::AtMost(1.5));
    Ok(())
}

/// Each Ticket has landed, and both it and a Router have spent tokens.
async fn after(years: u32) -> Result<World> {
    let world = World::over(rig::folder()?, Settings::default()).await;
    let id = world.file(rig::REQUEST).await;
    world.report(&id, ReportState::Done, "Done.").await?;
    let ticket = world.ticket(&id).await;
    let mut writes = Vec::new();
    for number in (1..=years * TICKETS_A_YEAR).rev() {
        let id = TicketId(format!("t-{:09x}", fastrand::u64(..1 << 44)));
        let at = world.clock.now() - YEAR / TICKETS_A_YEAR * number;
        let mut copy = Ticket {
            id: id.clone(),
            revision: 1,
            thread_key: format!("thread-{id}").into(),
            created_at: at,
            updated_at: at,
            life: Life::Closed { at, ending: Ending::Done },
            ..ticket.clone()
        };
        let landed = ResultState::Landed { commit: None, from: None, how: None };
        copy.state.landing = Some(Box::new(Landing::new(landed, at, Revision::default())));
        writes.push(Write::InsertTicket(Box::new(copy)));
        for spender in [id, ROUTERS.into()] {
            let day = (&*world.clock as &dyn Clock).day_of(at).start;
            let tokens = Tokens { input: 1000, ..Tokens::default() };
            writes.push(Write::AddSpending(Spending { day, ticket: Some(spender), tokens, ..Spending::default() }));
        }
        if number % 2_000 == 1 {
            world.ports.commits.commit(Change { writes: std::mem::take(&mut writes) }).await?;
        }
    }
    Ok(world)
}
