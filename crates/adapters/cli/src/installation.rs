//! An installation that is open.

use std::rc::Rc;
use std::sync::Arc;

use concierge_ports::inbound::commands::Commands;

use super::ports::Place;

pub struct Installation {
    pub core: Arc<dyn Commands>,
    pub place: Rc<dyn Place>,
}

impl Installation {
    pub async fn open(place: Rc<dyn Place>) -> anyhow::Result<Self> {
        Ok(Self { core: place.open().await?, place })
    }
}
