//! The way from a fresh install to a landed change, as the guide tells it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Harness, Session};
use crate::process;
use crate::stock::RESULT_FILE;

const PLAIN: &str = "Write a packing list";
const FIRST_CHANGE: &str = "Note the opening hours";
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
        self.land_in_three_commands(&repository).await?;

        let (ticket, note) = (self.have_done(&router, CHANGE).await?, repository.join(RESULT_FILE));
        ensure!(!fs::read_to_string(&note)?.contains(CHANGE), "the change has landed before the operator's word");
        router.converse("Merge it").await?;
        router.hears(&ticket, "landed").await?;
        ensure!(fs::read_to_string(note)?.ends_with(&format!("{CHANGE}\n")), "the landed file is wrong");
        cli.run(&["doctor"]).await.map(drop)
    }

    async fn land_in_three_commands(&self, repository: &Path) -> Result<()> {
        let cli = self.cli();
        let run_there = async |arguments: &[&str]| {
            let output = cli.command().current_dir(repository).args(arguments).output().await?;
            ensure!(output.status.success(), "`concierge {}` failed: {output:?}", arguments.join(" "));
            Ok(output.stdout)
        };
        let added: Value = serde_json::from_slice(&run_there(&["project", "add", "--json"]).await?)?;
        ensure!(added["check"] == "npm run test" && added["trial"]["ok"] == true, "`project add` printed {added}");
        run_there(&["ticket", "add", FIRST_CHANGE, "--wait"]).await?;
        let tickets = cli.tickets().await?;
        let ticket = tickets.first().and_then(|ticket| ticket["id"].as_str()).context("no Ticket was filed")?;
        run_there(&["ticket", "land", ticket, "--wait"]).await?;
        let landed = fs::read_to_string(repository.join(RESULT_FILE))?;
        ensure!(landed == format!("{FIRST_CHANGE}\n"), "the landed file is wrong");
        Ok(())
    }

    async fn have_done(&self, router: &Session, request: &str) -> Result<String> {
        router.converse(request).await?;
        let tickets = self.cli().tickets().await?;
        let newest = tickets.first().and_then(|ticket| ticket["id"].as_str()).context("the Router filed no Ticket")?;
        Ok(router.hears(newest, "done").await?.ticket_id)
    }
}
