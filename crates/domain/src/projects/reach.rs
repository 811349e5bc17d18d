//! What an added project may lay open. Its workers get the repository's whole history, and may read its folder.

use std::path::Path;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::project_folders::{ProjectFolders, ProjectKeys};
use concierge_ports::records::settings::OwnPlaces;
use concierge_ports::why;

use crate::isolation::defaults;

/// These keys give secret files to workers, or let them leave a clone.
const SECRET_FILE_KEYS: [&str; 2] = ["copy", "allow"];

/// The way by which an order has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Via {
    CommandLine,
    /// From a Router or the panel. A model may have been misled, so these can lay open less.
    Harness,
}

pub fn check_keys(via: Via, changes: &ProjectKeys) -> Result<(), Error> {
    if changes.contains_key("grant") {
        return Err(Error::Invalid(why::project_grant_refused()));
    }
    match SECRET_FILE_KEYS.into_iter().find(|key| via == Via::Harness && changes.contains_key(*key)) {
        Some(key) => Err(Error::Invalid(why::project_key_needs_cli(key))),
        None => Ok(()),
    }
}

/// Returns the path without links, so that a link cannot be turned elsewhere afterwards.
pub fn checked_path(folders: &dyn ProjectFolders, own: &OwnPlaces, via: Via, written: &str) -> Result<String, Error> {
    let real = folders.real_path(written).filter(|_| !written.starts_with('$'));
    let real = real.ok_or_else(|| Error::Invalid(why::project_folder_missing(written)))?;
    let path = Path::new(&real);
    for place in [&own.state_dir, &own.harness_home].into_iter().filter_map(|place| folders.real_path(place)) {
        if path.starts_with(&place) || Path::new(&place).starts_with(path) {
            return Err(Error::Invalid(why::project_in_own_place(&real, place)));
        }
    }
    if via == Via::Harness && is_hidden(folders, path) {
        return Err(Error::Invalid(why::project_in_hidden_place(&real)));
    }
    Ok(real)
}

fn is_hidden(folders: &dyn ProjectFolders, path: &Path) -> bool {
    let holds_home = folders.real_path("~").is_some_and(|home| Path::new(&home).starts_with(path));
    // The home is hidden only as a whole. Its ordinary folders are where repositories are.
    let hidden = defaults::HIDDEN.iter().filter(|place| **place != "~");
    let mut places = hidden.chain(defaults::PROGRAM_DATA).chain(defaults::CREDENTIALS).chain(&["/etc"]);
    holds_home || places.any(|place| lies_in(folders, path, place))
}

/// The last part of `place` may end with `*`.
fn lies_in(folders: &dyn ProjectFolders, path: &Path, place: &str) -> bool {
    let (folder, start) = place.strip_suffix('*').and_then(|place| place.rsplit_once('/')).unwrap_or((place, ""));
    let below = folders.real_path(folder).and_then(|folder| path.strip_prefix(folder).ok());
    below.is_some_and(|below| below.to_string_lossy().starts_with(start))
}
