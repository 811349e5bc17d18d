//! `concierge backup`.

use std::path::Path;

use serde_json::json;

use super::output::Output;
use super::ports::Place;

pub fn run(place: &dyn Place, file: &Path, output: Output) -> anyhow::Result<()> {
    let file = std::path::absolute(file)?;
    let bytes = place.back_up(&file)?;
    output.print(&json!({"ok": true, "file": file.to_string_lossy(), "bytes": bytes}), |_| {
        format!("Saved {} ({:.1} MB).", file.display(), bytes as f64 / 1e6)
    })
}
