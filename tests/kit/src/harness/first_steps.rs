//! The way from a fresh install to a landed change, as the guide tells it.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Harness, Session};
use crate::stock::RESULT_FILE;
use crate::{process, until};

const PLAIN: &str = "Write a packing list";
const CHANGE: &str = "In my-shop, note that it is open";
const REPOSITORY: &str = r#"git init -q -b main; git config user.name Operator; git config user.email operator@localhost
    echo '{"scripts": {"test": "test -s package.json"}}' > package.json; echo offline=true > .npmrc
    git add -A; git -c commit.gpgsign=false commit -qm Begin"#;

impl Harness {
    /// Needs a running Harness with the stock model.
    pub async fn follow_the_guide(&self) -> Result<()> {
        let (cli, router) = (self.cli(), self.create_router("newcomer").await?);
        let ticket = self.have_done(&router, PLAIN).await?;
        ensure!(self.worker_file(&ticket, RESULT_FILE)? == format!("{PLAIN}\n"), "the worker's file is wrong");

        let repository = self.home.root.join("my shop");
        fs::create_dir(&repository)?;
        process::run(Command::new("sh").args(["-ec", REPOSITORY]).current_dir(&repository))?;
        let proposal = cli.run(&["project", "add", &repository.to_string_lossy()]).await?;
        ensure!(proposal["check"] == "npm run test", "`project add` proposed {proposal}");
        fs::write(self.patch_file(), proposal["yaml"].as_str().context("`project add` printed no YAML")?)?;
        until("the Harness to load the config", async || {
            Ok(cli.run(&["doctor"]).await.is_ok_and(|checks| checks.to_string().contains("my-shop")))
        })
        .await?;
        cli.run(&["project", "try", "my-shop"]).await?;

        let (ticket, note) = (self.have_done(&router, CHANGE).await?, repository.join(RESULT_FILE));
        ensure!(!note.exists(), "the change is in the working tree before the operator's word");
        router.converse("Merge it").await?;
        router.hears(&ticket, "landed").await?;
        ensure!(fs::read_to_string(note)? == format!("{CHANGE}\n"), "the landed file is wrong");
        cli.run(&["doctor"]).await.map(drop)
    }

    async fn have_done(&self, router: &Session, request: &str) -> Result<String> {
        router.converse(request).await?;
        let tickets = self.cli().tickets().await?;
        let newest = tickets.first().and_then(|ticket| ticket["id"].as_str()).context("the Router filed no Ticket")?;
        Ok(router.hears(newest, "done").await?.ticket_id)
    }
}
