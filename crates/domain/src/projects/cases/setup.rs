//! Running a project's `setup` in a new clone, and learning from it which hosts the project needs.

use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::repositories::{CloneSite, RepositoryError, Trust};
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::checkout::{Checkout, Project};
use concierge_ports::records::ticket::Ticket;

use crate::concierge::Concierge;
use crate::projects::trust;

impl Concierge {
    /// Returns some of the files that `setup` has changed, or else how it failed.
    pub(super) async fn set_up(
        &self,
        ticket: &Ticket,
        mut site: CloneSite<'_>,
    ) -> Result<Result<Vec<String>, CommandOutput>, RepositoryError> {
        if trust::is_on_base(ticket) {
            site.trust = Trust::Base;
        } else {
            self.learn_setup_hosts(site).await?;
        }
        if let Some(command) = &site.project.setup {
            let ran = self.ports.clones.run_setup(site, command).await?;
            if !ran.succeeded() {
                return Ok(Err(ran));
            }
            // The next `setup` starts with these downloads, and may call no host.
            if site.trust == Trust::Base {
                self.add_setup_hosts(&site.checkout.project, &ran.reached).await?;
            }
        }
        self.ports.clones.hide_setup_changes(site).await.map(Ok)
    }

    /// Learns which hosts `setup` needs by running it on the project's base, unless it has passed there before. A
    /// Ticket from outside may reach only those hosts.
    pub(crate) async fn learn_setup_hosts(&self, site: CloneSite<'_>) -> Result<(), RepositoryError> {
        let name = &site.checkout.project;
        let is_needed = site.project.setup.is_some() && site.trust != Trust::Operator;
        if !is_needed || self.setup_hosts(name).await?.is_some() {
            return Ok(());
        }
        let project = Project { check: None, ..site.project.clone() };
        let checkout = Checkout { project: name.clone(), ..Checkout::default() };
        let site = CloneSite { project: &project, checkout: &checkout, trust: Trust::Base, ..site };
        let base = self.ports.clones.current_base(site).await?;
        let run = self
            .ports
            .checks
            .check(site, &base.commit, CheckPlace::EmptiedTree, &self.secret_finder(site.ticket).await?)
            .await?;
        if !run.has_setup_failed {
            self.add_setup_hosts(name, &run.reached_by_setup).await?;
        }
        Ok(())
    }
}
