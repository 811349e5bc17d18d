//! Gives the panel its view of the engine, and tells open pages when to look again.

use std::path::Path;
use std::time::Duration;

use concierge_dsh::{Bridge, Hello, PRESET_VERSION};
use concierge_panel::{Cause, Engine, Preset, Setup};
use tokio::sync::watch::Receiver;
use tokio::time::sleep;

use crate::config::Reading;
use crate::launcher;

/// Under a flood of commits, the shim is notified no more often than this.
const THROTTLE: Duration = Duration::from_millis(250);

/// Call it before the core is started, so that the panel can say why that fails.
pub fn serve(bridge: &Bridge, reading: &Reading, hello: &Hello, state_dir: &Path) {
    let setup = Setup {
        language: reading.config.settings.language,
        actions: reading.config.settings.panel_actions,
        launcher: launcher::command(&hello.dsh_home),
        logs: state_dir.join("logs").display().to_string(),
        warnings: Vec::new(),
    };
    let warnings = reading.warnings.clone();
    let cause = match (hello.missing.is_empty(), reading.errors.is_empty()) {
        (false, _) => Cause::Harness,
        (true, false) => Cause::Config,
        (true, true) => Cause::Start,
    };
    let engine = bridge.clone();
    bridge.set_panel_routes(concierge_panel::routes(), concierge_panel::BODY_BYTES);
    bridge.set_panel(concierge_panel::router(move |locale| {
        let conflict = engine.preset_problem().map(|why| why.words(locale));
        let warnings = warnings.iter().map(|warning| warning.words(locale)).collect();
        Engine {
            core: engine.core_or_why().map(|core| core.panel).map_err(|why| (cause, why)),
            preset: Preset { registered: conflict.is_none(), version: PRESET_VERSION, conflict },
            setup: Setup { warnings, ..setup.clone() },
        }
    }));
}

pub async fn announce_changes(bridge: Bridge, mut commits: Receiver<()>) {
    loop {
        commits.mark_unchanged();
        bridge.panel_changed();
        sleep(THROTTLE).await;
        if commits.changed().await.is_err() {
            return;
        }
    }
}
