//! The command line's ports, over this machine's files, databases and git.

mod history;
mod old_files;
mod place;

use std::rc::Rc;

use anyhow::Result;
use async_trait::async_trait;
use concierge_cli::ports::{CloneProblem, Git, KindFlags, Location, Place, Process};
use concierge_git::Problem;
use concierge_ports::records::checkout::{Base, Project};
use concierge_ports::records::ids::CommitId;

use self::place::StateDirectory;
use crate::{engine, kinds, last_start, leftovers};

pub struct ThisProcess;

#[async_trait(?Send)]
impl Process for ThisProcess {
    fn kind_flags(&self) -> KindFlags {
        kinds::flags()
    }

    fn tested_harness(&self) -> &'static str {
        last_start::TESTED_HARNESS
    }

    fn locate(&self, location: &Location) -> Result<Rc<dyn Place>> {
        Ok(Rc::new(StateDirectory::locate(location)?))
    }

    async fn serve(&self) -> Result<()> {
        engine::serve().await
    }

    async fn end_commands(&self, round: String) -> Result<()> {
        leftovers::end(round).await
    }
}

#[async_trait(?Send)]
impl Git for ThisProcess {
    async fn version(&self) -> Result<String> {
        Ok(concierge_git::git_version().await?)
    }

    async fn base_of(&self, project: &Project) -> Result<Base> {
        Ok(concierge_git::base_of(project).await?)
    }

    async fn clone_problems(&self, project: &Project, commit: &CommitId) -> Result<Vec<CloneProblem>> {
        let convert = |problem| match problem {
            Problem::Fatal(detail) => CloneProblem { is_fatal: true, detail },
            Problem::Partial(detail) => CloneProblem { is_fatal: false, detail },
        };
        Ok(concierge_git::problems(project, commit).await?.into_iter().map(convert).collect())
    }
}
