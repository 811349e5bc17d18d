//! All that a command prints. The Harness keeps only the end, so the command itself writes it to a file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use concierge_ports::outbound::checks::SharedFinder;
use concierge_ports::outbound::shell::CommandOutput;

const FILE: &str = ".git/concierge-output";
/// Of a longer log, the end is kept.
const LOG_BYTES: u64 = 64_000_000;
/// A command that prints for ever must not fill the disk.
const FLOOD_BYTES: u64 = 2_000_000_000;
const TAIL_BYTES: usize = 64_000;

/// The shell on Windows is PowerShell, where the log has only what the Harness keeps.
pub fn writing(command: &str) -> String {
    // A pipe would not end while a server that the command has left behind holds it open.
    let emptier =
        format!("while sleep 1 && kill -0 $$; do [ $(wc -c < {FILE}) -lt {FLOOD_BYTES} ] || : > {FILE}; done");
    let start = format!("rm -f {FILE}; exec >> {FILE} 2>&1; ({emptier} &) > /dev/null 2>&1");
    if cfg!(unix) { format!("{start}\n{command}") } else { command.into() }
}

/// Takes the log out of the directory, and puts its end into `output`. The whole is kept at `to`.
pub fn take(directory: &Path, output: &mut CommandOutput, to: Option<&Path>, secrets: &SharedFinder) -> io::Result<()> {
    let private = tempfile::Builder::new().prefix(crate::COLLECTING).tempdir_in(directory.with_file_name(""))?;
    let (taken, mut bytes) = (private.path().join("log"), Vec::new());
    // The command may have put a link or a pipe in its place.
    if fs::rename(directory.join(FILE), &taken).is_ok() && fs::symlink_metadata(&taken)?.is_file() {
        let mut file = File::open(&taken)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_BYTES)))?;
        file.take(LOG_BYTES).read_to_end(&mut bytes)?;
    }
    let mut log = [&String::from_utf8_lossy(&bytes), &*output.stdout, &output.stderr].concat();
    secrets.scrub(&mut log);
    // A path in the tree would lead the worker away from its own files.
    let place = directory.to_string_lossy();
    let log = log.replace(&format!("{place}/"), "").replace(&*place, ".");
    if let Some(to) = to {
        fs::create_dir_all(to.with_file_name(""))?;
        fs::write(to, &log)?;
    }
    let tail = log.get(log.ceil_char_boundary(log.len().saturating_sub(TAIL_BYTES))..).unwrap_or_default();
    (output.stdout, output.stderr) = (tail.into(), String::new());
    Ok(())
}
