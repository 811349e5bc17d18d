//! Building a view with mounts. The runner then binds all of it read-only, and drops the capability to undo the mounts.

use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use nix::fcntl::{OFlag, open};
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::stat::Mode;

use crate::files::steps::Step;
use crate::launch::Namespace;

/// The folder for the files that are mounted over others. The runner later hides it under its own `/dev`.
const STAGE: &str = "/dev/shm";

pub fn enter(namespaces: &[Namespace], steps: &[Step]) -> io::Result<()> {
    let directory = env::current_dir()?;
    let held = namespaces.iter().map(|Namespace { path, inode }| {
        File::open(path).ok().filter(|file| file.metadata().is_ok_and(|metadata| metadata.ino() == *inode))
    });
    for namespace in
        held.collect::<Option<Vec<_>>>().ok_or_else(|| io::Error::other("the sandbox's broker has ended"))?
    {
        setns(namespace, CloneFlags::empty())?;
    }
    unshare(CloneFlags::CLONE_NEWNS)?;
    mount(None::<&str>, "/", None::<&str>, MsFlags::MS_REC | MsFlags::MS_SLAVE, None::<&str>)?;
    // The paths to show are opened first, since the steps may hide their parent folders.
    let open_source = |step: &Step| match step {
        Step::Show(path) => open(path, OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty()).ok(),
        _ => None,
    };
    let sources: Vec<_> = steps.iter().map(open_source).collect();
    empty_folder(Path::new(STAGE))?;
    for (number, (step, source)) in steps.iter().zip(sources).enumerate() {
        let replacement = Path::new(STAGE).join(number.to_string());
        apply_step(step, source, &replacement)
            .map_err(|error| io::Error::other(format!("{}: {error}", step.path().display())))?;
    }
    env::set_current_dir(directory)
}

fn apply_step(step: &Step, source: Option<OwnedFd>, replacement: &Path) -> io::Result<()> {
    let replace = |path: &Path, text: &str| fs::write(replacement, text).and_then(|()| bind(replacement, path));
    match step {
        Step::Hide(path) => match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => empty_folder(path),
            // A socket can vanish at any moment, and then there is nothing left to hide.
            Ok(_) => fs::write(replacement, "")
                .and_then(|()| mount_over(replacement, path))
                .or_else(|error| if path.exists() { Err(error) } else { Ok(()) }),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => Ok(()),
            Err(error) => Err(error),
        },
        Step::Show(path) => {
            source.map_or(Ok(()), |it| bind(&PathBuf::from(format!("/proc/self/fd/{}", it.as_raw_fd())), path))
        }
        Step::Replace(path, text) => replace(path, text),
        Step::Link { path, .. } if path.symlink_metadata().is_ok() => Ok(()),
        Step::Link { path, target } => make_parent(path).and_then(|()| symlink(target, path)),
    }
}

fn empty_folder(path: &Path) -> io::Result<()> {
    Ok(mount(Some("tmpfs"), path, Some("tmpfs"), MsFlags::MS_NOSUID | MsFlags::MS_NODEV, Some("mode=755"))?)
}

fn bind(source: &Path, path: &Path) -> io::Result<()> {
    if source.is_dir() {
        fs::create_dir_all(path)?;
    } else if !path.exists() {
        make_parent(path).and_then(|()| File::create_new(path))?;
    }
    mount_over(source, path)
}

fn mount_over(source: &Path, path: &Path) -> io::Result<()> {
    Ok(mount(Some(source), path, None::<&str>, MsFlags::MS_BIND | MsFlags::MS_REC, None::<&str>)?)
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
