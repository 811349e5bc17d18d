//! Reading and writing the projects that were added to this host, as one document.

use std::collections::BTreeMap;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::project_folders::ProjectKeys;
use concierge_ports::records::checkout::Project;
use concierge_ports::store::change::Write;
use concierge_ports::store::error::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::change::draft::Draft;
use crate::concierge::Concierge;

#[derive(Default, Serialize, Deserialize)]
pub struct AddedProjects {
    /// It orders the versions, since a slow reader may bring an older one after a newer one.
    revision: u64,
    pub by_name: BTreeMap<String, ProjectKeys>,
    /// The text that they were read from.
    #[serde(skip)]
    stored: Option<String>,
}

impl Concierge {
    fn added_projects_key(&self) -> String {
        format!("projects:{}", self.settings.host)
    }

    /// Reads the added projects, and brings `settings.projects` up to date with them.
    pub(crate) async fn refresh_projects(&self) -> Result<AddedProjects, Error> {
        let stored = self.store().remembered(&self.added_projects_key()).await?;
        let parsed = stored.as_deref().map(serde_json::from_str::<AddedProjects>).transpose();
        let parsed = parsed.map_err(|error| StoreError::Failed(format!("the added projects are damaged: {error}")))?;
        let added = AddedProjects { stored, ..parsed.unwrap_or_default() };
        if added.revision > self.settings.projects.revision() {
            self.settings.projects.take_added(added.revision, self.readable_projects(&added));
        }
        Ok(added)
    }

    /// A project with a key of a newer version is left out. Its Tickets wait, and all other work goes on.
    fn readable_projects(&self, added: &AddedProjects) -> BTreeMap<String, Project> {
        let folders = &self.ports.project_folders;
        added.by_name.iter().filter_map(|(name, keys)| Some((name.clone(), folders.read(name, keys).ok()?))).collect()
    }

    /// The Change fails if anybody has changed the projects since they were read. It also updates this host's row, so
    /// that no other host takes a Ticket that is filed in the next moment.
    pub(crate) async fn save_projects(&self, draft: &mut Draft<'_>, mut added: AddedProjects) -> Result<(), Error> {
        added.revision += 1;
        let value = json!(added).to_string();
        draft.write(Write::Replace { key: self.added_projects_key(), before: added.stored.take(), value });

        let hosts = self.store().hosts().await?;
        let own = hosts.into_iter().find(|host| host.id == self.settings.host && !host.state.is_forgotten);
        let Some(mut own) = own else { return Ok(()) };
        let is_configured = |name: &String| self.settings.projects.is_configured(name);
        own.state.projects.retain(|name, _| is_configured(name));
        for (name, project) in self.readable_projects(&added).into_iter().filter(|(name, _)| !is_configured(name)) {
            own.state.projects.insert(name, project.github);
            if !own.state.local_paths.contains(&project.path) {
                own.state.local_paths.push(project.path);
            }
        }
        own.revision += 1;
        draft.write(Write::PutHost(own));
        Ok(())
    }
}
