//! A working copy that behaves like the operator's own.
//!
//! A staging folder is assembled outside the sandbox, with a whole new `.git` and the files of `copy`. One script then
//! unpacks it in the sandbox, where git writes the files. So nothing outside the sandbox ever writes into a directory
//! that a worker has had, or runs the filters that a worker's `.gitattributes` chooses.

mod git_dir;
mod kept;
pub mod layers;
pub mod saved_index;
pub mod settings;
pub mod submodules;
pub mod untracked;

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::{RepositoryError, Trust};
use concierge_ports::records::ticket::Permission;
use concierge_ports::why;
use concierge_workdir::{blocking, layout, remove};

pub use self::git_dir::Start;
use self::layers::{Layer, depth};
use self::untracked::Untracked;
use crate::after_setup::HIDE_CHANGE;
use crate::git::{Git, failed};
use crate::sandboxed::{SandboxedCopy, quoted};
use crate::scratch::Scratch;
use crate::{borrowed, caches};

/// Makes a new working copy. It appears whole or not at all.
pub async fn make(sandbox: &SandboxedCopy<'_>, start: &Start<'_>) -> Result<(), RepositoryError> {
    let directory = &sandbox.directory;
    if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(failed(why::directory_in_the_way(directory.display())));
    }
    let partial = scratch(directory)?;
    let staging = Staging::assemble(sandbox, start, false).await?;
    // A working copy of the plain base starts with empty caches, so that its `setup` shows which hosts it needs.
    let project = (sandbox.site.trust != Trust::Base).then(|| sandbox.site.project.path.clone());
    // Only a Ticket's clone has a base. A check tree's caches outlive its annex, and an unconfined worker could write
    // through a link.
    let may_share = start.base.is_some() && sandbox.site.permission != Permission::DangerFullAccess;
    let beside = directory.clone();
    let git_dir = staging.git_dir();
    blocking(move || {
        borrowed::sweep(&beside.with_file_name(""));
        caches::prepare(&git_dir, &beside, project.as_deref(), may_share)
    })
    .await
    .map_err(failed)?;
    if let Some(base) = start.base {
        fs::write(staging.git_dir().join("concierge/base.json"), serde_json::to_string(base).map_err(failed)?)
            .map_err(failed)?;
    }
    let unfinished = SandboxedCopy { directory: partial.path().into(), borrows_as: Some(directory), ..*sandbox };
    let unpacked = staging.unpack(&unfinished).await;
    unfinished.end_leftovers().await;
    unpacked?;
    fs::rename(partial.path(), directory).map_err(failed)
}

/// Gives an existing working copy a new `.git`, and the files of another commit. Of its untracked files, only those of
/// `keep` stay.
pub async fn renew(sandbox: &SandboxedCopy<'_>, start: &Start<'_>) -> Result<(), RepositoryError> {
    Staging::assemble(sandbox, start, true).await?.unpack(sandbox).await
}

fn scratch(beside: &Path) -> Result<Scratch, RepositoryError> {
    Scratch::beside(beside, layout::CLONING)
}

struct Staging {
    folder: Scratch,
    /// The project and its submodules, each after its parent.
    layers: Vec<Layer>,
    /// Where each layer's index is saved. It is empty for a Ticket's clone, which is never renewed.
    indexes: Vec<PathBuf>,
    /// Whether anything has run in the working copy.
    is_used: bool,
}

impl Staging {
    async fn assemble(sandbox: &SandboxedCopy<'_>, start: &Start<'_>, is_used: bool) -> Result<Self, RepositoryError> {
        let directory = &sandbox.directory;
        let project = sandbox.site.project;
        let git = Git::of(sandbox.site);
        let folder = scratch(directory)?;
        let new_annex = scratch(directory)?;
        let layers = layers::all(git, start.commit, start.is_whole, directory).await;
        // Only the project's default base is recorded for probes. Any other commit may need a remote that the project's
        // other Tickets do not.
        let is_common =
            sandbox.site.checkout.asked_base.is_none() && start.base.is_some_and(|it| it.commit == start.commit);
        if is_common && matches!(layers, Err(RepositoryError::Unreachable(_))) {
            layers::note_unfetched(git, start.commit, directory)?;
        }
        let layers = layers?;
        let mut staging = Self { folder, layers, indexes: Vec::new(), is_used };
        let files = staging.folder.path().join("files");
        fs::create_dir(&files).map_err(failed)?;
        for layer in &staging.layers {
            let is_top = layer.path.is_empty();
            let own = Start::at(&layer.commit);
            let untracked = Untracked::find(layer, if is_top { &project.copy } else { &[] }).await?;
            let places = git_dir::Places {
                git_dir: staging.git_dir().join(&layer.git_dir),
                directory,
                new_annex: new_annex.path(),
            };
            git_dir::write(layer, if is_top { start } else { &own }, &untracked, &places).await?;
            if start.base.is_none() {
                let index = saved_index::path(directory, layer, &places.git_dir);
                if is_used {
                    fs::rename(&index, places.git_dir.join("index")).ok();
                }
                staging.indexes.push(index);
            }
            if is_top {
                untracked.record(&layer.source, new_annex.path()).await?;
            }
            let from = layer.source.directory.clone();
            let to = files.join(&layer.path);
            blocking(move || untracked.copy_to(&from, &to)).await.map_err(failed)?;
        }
        let annex = layout::annex(directory);
        let directory = directory.clone();
        blocking(move || {
            remove::annex_of(&directory)?;
            fs::create_dir_all(annex.with_file_name(""))?;
            fs::rename(new_annex.path(), annex).inspect(|()| drop(new_annex))
        })
        .await
        .map_err(failed)?;
        Ok(staging)
    }

    fn git_dir(&self) -> PathBuf {
        self.folder.path().join("git")
    }

    async fn unpack(self, sandbox: &SandboxedCopy<'_>) -> Result<(), RepositoryError> {
        let name = self.folder.path().file_name().unwrap_or_default();
        fs::rename(self.folder.path(), sandbox.directory.join(name)).map_err(failed)?;
        let each = |function: &str| -> String {
            let call = |(number, layer): (usize, &Layer)| {
                let [git_dir, path, up] =
                    [&layer.git_dir, &layer.path, &"../".repeat(depth(&layer.path))].map(|text| quoted(text));
                let kept = kept::patterns(&sandbox.site.project.keep, &layer.path);
                let kept: String = kept.iter().map(|pattern| format!(" --exclude={}", quoted(pattern))).collect();
                format!("{function} {number} {git_dir} {path} {up}{kept}\n")
            };
            self.layers.iter().enumerate().map(call).collect()
        };
        let variables = format!(
            "staging={} is_used={} may_have_submodules={} copies_index={}\n",
            quoted(&name.to_string_lossy()),
            self.is_used,
            self.layers.iter().any(Layer::may_have_submodules),
            !self.indexes.is_empty(),
        );
        let script = [
            &variables,
            HIDE_CHANGE,
            include_str!("../scripts/unpack.sh"),
            &each("remember"),
            "swap\n",
            &each("fill"),
            "finish\n",
        ];
        sandbox.script(&script.concat()).await?;
        saved_index::save(&sandbox.directory, &self.indexes);
        Ok(())
    }
}
