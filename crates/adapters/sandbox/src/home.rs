//! A sandbox's own home: copies of the user's settings, and links to what it may read in the user's home.

use std::path::Path;
use std::{fs, io};

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use crate::files::view::{Access, View};
use crate::settings::Settings;
use crate::user::User;

/// Fills the sandbox's home. Commands can write there too, so no step follows a link out of it, and an entry that a
/// command has put in the way of a link stays.
pub fn populate(home: &Path, user: &User, settings: &Settings, view: &View) -> io::Result<()> {
    let home = Dir::open_ambient_dir(home, ambient_authority())?;
    let make_room = |path: &Path| home.create_dir_all(path.parent().unwrap_or(path));
    let is_linked = |path: &Path| view.is_named_readable(path);
    for (file, place) in settings.files.iter().filter_map(|file| Some((file, file.in_home.as_ref()?))) {
        if file.redacted.is_some() && is_linked(&file.path) {
            drop(home.remove_file(place));
            drop(make_room(place).and_then(|()| link(&home, &file.path, place)));
            continue;
        }
        let copied =
            home.symlink_metadata(place).ok().filter(|copy| copy.is_file()).and_then(|copy| copy.modified().ok());
        let changed = fs::metadata(&file.path).and_then(|metadata| metadata.modified()).ok();
        if copied.is_none_or(|copied| Some(copied.into_std()) < changed) {
            drop(home.remove_file(place));
            let mut new = cap_std::fs::OpenOptions::new();
            let text = file.redacted.as_ref().unwrap_or(&file.text);
            let copy = make_room(place).and_then(|()| home.open_with(place, new.write(true).create_new(true)));
            drop(copy.and_then(|mut copy| io::Write::write_all(&mut copy, text.as_bytes())));
        }
    }
    let readable = view.rules.iter().filter(|(_, access)| **access == Access::Read).map(|(path, _)| path);
    for path in view.links.keys().filter(|path| view.access(&view.links[*path]).is_readable()).chain(readable) {
        let place = path.strip_prefix(&user.home).ok().filter(|place| !place.as_os_str().is_empty());
        if let Some(place) = place.filter(|place| home.symlink_metadata(place).is_err()) {
            // Programs add entries to these folders, as Playwright does for another browser. So each entry is linked,
            // and the folder itself stays writable.
            let may_grow = (place.starts_with(".cache") || place.starts_with(".local")) && !path.is_symlink();
            match fs::read_dir(path).ok().filter(|_| may_grow) {
                Some(entries) => {
                    drop(home.create_dir_all(place));
                    for entry in entries.flatten().filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")) {
                        drop(link(&home, &entry.path(), &place.join(entry.file_name())));
                    }
                }
                None => drop(make_room(place).and_then(|()| link(&home, path, place))),
            }
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(home: &Dir, target: &Path, place: &Path) -> io::Result<()> {
    home.symlink_contents(target, place)
}

/// Makes no link, since Windows lets only an administrator do that.
#[cfg(not(unix))]
fn link(_: &Dir, _: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
