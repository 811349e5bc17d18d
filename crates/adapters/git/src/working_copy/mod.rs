//! A working copy that behaves like the operator's own.
//!
//! Outside the sandbox, a kit is put together: a whole new `.git`, and the files of `copy`. One script then unpacks it
//! in the sandbox, where git writes the files. So nothing outside ever writes into a directory that a worker has had,
//! or runs the filters that a worker's `.gitattributes` chooses.

mod git_dir;
mod kept;
pub mod layers;
pub mod settings;
pub mod submodules;
pub mod untracked;

use std::fs;
use std::path::{Path, PathBuf};

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::outbound::repositories::Trust;
use concierge_workdir::{blocking, layout, remove};

pub use self::git_dir::Start;
use self::layers::{Layer, depth};
use self::untracked::Untracked;
use crate::after_setup::PASS_OVER;
use crate::git::{Git, failed};
use crate::sandboxed::{Inside, quoted};
use crate::scratch::Scratch;
use crate::{borrowed, caches};

/// The copy appears whole or not at all.
pub async fn make(inside: &Inside<'_>, start: &Start<'_>) -> Result<(), RepositoryError> {
    let directory = &inside.directory;
    if fs::read_dir(directory).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(failed(format!("{} is in the way", directory.display())));
    }
    let partial = scratch(directory)?;
    let kit = Kit::assemble(inside, start).await?;
    // A copy that is made to try the base shows which hosts `setup` needs, so it starts with no downloads.
    let project = (inside.site.trust != Trust::Base).then(|| inside.site.project.path.clone());
    let (beside, git_dir) = (directory.clone(), kit.git_dir());
    blocking(move || {
        borrowed::sweep(&beside.with_file_name(""));
        caches::prepare(&git_dir, &beside, project.as_deref())
    })
    .await
    .map_err(failed)?;
    if let Some(base) = start.base {
        fs::write(kit.git_dir().join("concierge/base.json"), serde_json::to_string(base).map_err(failed)?)
            .map_err(failed)?;
    }
    let unfinished = Inside { directory: partial.path().into(), borrows_as: Some(directory), ..*inside };
    let unpacked = kit.unpack(&unfinished, false).await;
    unfinished.end_leftovers().await;
    unpacked?;
    fs::rename(partial.path(), directory).map_err(failed)
}

/// Gives a copy that exists a new `.git`, and the files of another commit. Of its other files, only those of `keep` stay.
pub async fn renew(inside: &Inside<'_>, start: &Start<'_>) -> Result<(), RepositoryError> {
    Kit::assemble(inside, start).await?.unpack(inside, true).await
}

fn scratch(beside: &Path) -> Result<Scratch, RepositoryError> {
    Scratch::beside(beside, layout::CLONING)
}

struct Kit {
    folder: Scratch,
    /// The project, and then its submodules, each after the one that holds it.
    layers: Vec<Layer>,
}

impl Kit {
    async fn assemble(inside: &Inside<'_>, start: &Start<'_>) -> Result<Self, RepositoryError> {
        let (directory, project) = (&inside.directory, inside.site.project);
        let git = Git::of(inside.site);
        let (folder, loans) = (scratch(directory)?, scratch(directory)?);
        let layers = layers::all(git, start.commit, start.is_whole, directory).await;
        // Any other commit may lack something that the project's other Tickets do not need.
        let is_common =
            inside.site.checkout.asked_base.is_none() && start.base.is_some_and(|it| it.commit == start.commit);
        if is_common && matches!(layers, Err(RepositoryError::Unreachable(_))) {
            layers::note_unfetched(git, start.commit, directory)?;
        }
        let layers = layers?;
        let kit = Self { folder, layers };
        let files = kit.folder.path().join("files");
        fs::create_dir(&files).map_err(failed)?;
        for layer in &kit.layers {
            let (is_top, own) = (layer.path.is_empty(), Start::at(&layer.commit));
            let untracked = Untracked::find(layer, if is_top { &project.copy } else { &[] }).await?;
            let places =
                git_dir::Places { git_dir: kit.git_dir().join(&layer.git_dir), directory, loans: loans.path() };
            git_dir::write(layer, if is_top { start } else { &own }, &untracked, &places).await?;
            if is_top {
                untracked.record(&layer.source, loans.path()).await?;
            }
            let (from, to) = (layer.source.directory.clone(), files.join(&layer.path));
            blocking(move || untracked.bring(&from, &to)).await.map_err(failed)?;
        }
        let (directory, kept) = (directory.clone(), layout::annex(directory));
        blocking(move || {
            remove::annex_of(&directory)?;
            fs::create_dir_all(kept.with_file_name(""))?;
            fs::rename(loans.path(), kept).inspect(|()| drop(loans))
        })
        .await
        .map_err(failed)?;
        Ok(kit)
    }

    fn git_dir(&self) -> PathBuf {
        self.folder.path().join("git")
    }

    async fn unpack(self, inside: &Inside<'_>, is_used: bool) -> Result<(), RepositoryError> {
        let name = self.folder.path().file_name().unwrap_or_default();
        fs::rename(self.folder.path(), inside.directory.join(name)).map_err(failed)?;
        let each = |function: &str| -> String {
            let call = |(number, layer): (usize, &Layer)| {
                let [git_dir, path, up] =
                    [&layer.git_dir, &layer.path, &"../".repeat(depth(&layer.path))].map(|text| quoted(text));
                let kept = kept::patterns(&inside.site.project.keep, &layer.path);
                let kept: String = kept.iter().map(|pattern| format!(" --exclude={}", quoted(pattern))).collect();
                format!("{function} {number} {git_dir} {path} {up}{kept}\n")
            };
            self.layers.iter().enumerate().map(call).collect()
        };
        let variables = format!("kit={} is_used={is_used}\n", quoted(&name.to_string_lossy()));
        let script = [
            &variables,
            PASS_OVER,
            include_str!("../scripts/unpack.sh"),
            &each("remember"),
            "swap\n",
            &each("fill"),
            "finish\n",
        ];
        inside.script(&script.concat()).await.map(drop)
    }
}
