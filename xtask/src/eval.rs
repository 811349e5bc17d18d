//! `cargo xtask eval`: how well a model plays the Router and the assessor.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use concierge_testkit::eval::{self, Cases, Script, Stage, Tally};
use concierge_testkit::package::Packed;
use concierge_testkit::{Harness, Model, paths};

#[derive(Args)]
pub struct Options {
    /// Run only the cases whose id holds one of these, such as "zh" or "assess"
    parts: Vec<String>,
    /// A Harness patch file that sets up the provider and the default model, such as your profile's cordis.patch.yml
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    /// Test the scoring, with a scripted model that is right, or wrong, in every case
    #[arg(long, conflicts_with = "patch")]
    scripted: Option<Scripted>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scripted {
    Right,
    Wrong,
}

impl Options {
    pub fn check(&self) -> Result<()> {
        let has_model = self.scripted.is_some() || self.patch.is_some() || crate::stage::has_api_key();
        ensure!(has_model, "there is no model to score: set DEEPSEEK_API_KEY, or give --patch or --scripted");
        let Cases { router, assessor } = Cases::load(&self.parts, &[])?;
        ensure!(router.len() + assessor.len() > 0, "no case has an id that holds any of {:?}", self.parts);
        Ok(())
    }
}

pub async fn eval(packed: Packed, Options { parts, patch, scripted }: Options) -> Result<()> {
    let dir = paths::target().join("eval");
    if dir.exists() {
        fs::remove_dir_all(&dir)?;
    }
    let stage = Stage::set(&dir, packed.dir).await?;
    let cases = Arc::new(Cases::load(&parts, &stage.scene.tickets)?);
    let builder = match scripted {
        None => Harness::live(),
        Some(scripted) => {
            let script = if matches!(scripted, Scripted::Right) { Script::Right } else { Script::Wrong };
            let cases = cases.clone();
            Harness::scripted(&Model::start(move |request| std::future::ready(script.reply(&cases, &request))).await?)
        }
    };
    let mut harness = stage.start(builder, patch.as_deref()).await?;

    let mut router = Tally::default();
    let mut assessor = Tally::default();
    for case in &cases.router {
        println!("{}", router.count(&case.id, stage.try_router(&harness, case).await));
    }
    if !cases.assessor.is_empty() {
        eval::listen_for(&harness, &cases.assessor).await?;
    }
    for case in &cases.assessor {
        println!("{}", assessor.count(&case.id, eval::try_assessor(&harness, case).await));
    }
    println!("\nRouter: {router}. Assessor: {assessor}.");
    harness.stop().await?;
    ensure!(router.scored + assessor.scored > 0, "no case got a score");
    Ok(())
}
