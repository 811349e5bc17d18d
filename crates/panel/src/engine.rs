//! The engine, as a request finds it.

use std::sync::Arc;

use concierge_ports::inbound::panel::Panel;
use concierge_ports::why::{Locale, Why};

use crate::wire::{Cause, Failure, Preset, Setup};

/// The engine at this moment, with its preset and setup in the language that was asked for.
/// The panel answers whether or not its core could start.
pub struct Engine {
    /// The core, or why there is none.
    pub core: Result<Arc<dyn Panel>, (Cause, Why)>,
    pub preset: Preset,
    pub setup: Setup,
}

pub type Look = Arc<dyn Fn(Locale) -> Engine + Send + Sync>;

impl Engine {
    pub(crate) fn core(&self) -> Result<&dyn Panel, Failure> {
        self.core.as_deref().map_err(|(cause, why)| Failure::new(*cause, why.clone()))
    }
}
