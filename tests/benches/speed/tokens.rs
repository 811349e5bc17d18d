//! How much the model is sent. This counts characters, so it does not depend on the machine or the build.

use anyhow::Result;
use concierge_testkit::Model;
use concierge_testkit::sizes::{self, Comparison};
use serde_json::json;

use crate::figures::{Target, ratio};
use crate::rig;

pub async fn measure() -> Result<()> {
    let (model, folder) = (Model::stock().await?, rig::folder()?);
    let harness = rig::harness(&model, folder.path(), json!({"routerBatchMs": 0})).await?;
    let (sizes, _) = sizes::measure(&model, &harness.create_router("operator").await?).await?;
    for Comparison { what, size, baseline, target } in sizes.compared() {
        ratio(what, size, baseline, "characters", Target::AtMost(target));
    }
    Ok(())
}
