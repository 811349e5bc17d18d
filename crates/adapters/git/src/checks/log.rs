//! Capturing a command's whole output. The Harness keeps only the end, so the command redirects its output to a file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use concierge_ports::outbound::checks::SharedFinder;
use concierge_ports::outbound::shell::CommandOutput;
use concierge_workdir::layout;
use tempfile::TempDir;

use crate::chunks::{self, CONTEXT_BYTES};

const FILE: &str = ".git/concierge-output";
/// The size of the largest log that is kept. A longer log loses its beginning.
const LOG_BYTES: u64 = 64_000_000;
/// The size at which a running command's log is emptied, so that endless output cannot fill the disk.
const FLOOD_BYTES: u64 = 2_000_000_000;
const TAIL_BYTES: usize = 64_000;

/// Wraps a command so that its output goes to the log file. On Windows the shell is PowerShell and the command stays as
/// it is, so the log has only what the Harness keeps.
pub fn with_log_file(command: &str) -> String {
    // The output goes to a file and not through a pipe, since a server that the command leaves running would hold a
    // pipe open.
    let emptier =
        format!("while sleep 1 && kill -0 $$; do [ $(wc -c < {FILE}) -lt {FLOOD_BYTES} ] || : > {FILE}; done");
    let start = format!("rm -f {FILE}; exec >> {FILE} 2>&1; ({emptier} &) > /dev/null 2>&1");
    if cfg!(unix) { format!("{start}\n{command}") } else { command.into() }
}

/// As `with_log_file`, but the log lasts only while the command runs. Its end is then printed, since the sandbox looks
/// there for what it has refused.
pub fn with_passing_log_file(command: &str) -> String {
    let end = format!("concierge_status=$?; tail -c {TAIL_BYTES} {FILE}; rm -f {FILE}; exit $concierge_status");
    if cfg!(unix) { format!("({}\n)\n{end}", with_log_file(command)) } else { command.into() }
}

/// Moves the log from the directory to `to` with its secrets blanked, and puts its end into `output`. Only a few chunks
/// of the log are in memory at a time.
pub fn take(directory: &Path, output: &mut CommandOutput, to: &Path, secrets: &SharedFinder) -> io::Result<()> {
    let private = private_folder(directory)?;
    let taken = private.path().join("log");
    let blanked = private.path().join("blanked");
    // The command may have replaced the log with a link or a pipe.
    let is_there = fs::rename(directory.join(FILE), &taken).is_ok() && fs::symlink_metadata(&taken)?.is_file();
    let (before, written) = if is_there { end_of(&taken)? } else { (String::new(), Box::new(io::empty()) as _) };
    let whole = written.chain(output.stdout.as_bytes()).chain(output.stderr.as_bytes());

    let mut kept = File::create(&blanked)?;
    let mut tail = String::new();
    chunks::each(before, whole, |window, chunk| {
        let chunk = with_relative_paths(&secrets.scrubbed_part(window, chunk), directory);
        tail += &chunk;
        tail.drain(..tail.ceil_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
        kept.write_all(chunk.as_bytes())
    })?;
    drop(kept);
    fs::create_dir_all(to.with_file_name(""))?;
    fs::rename(blanked, to)?;
    output.stdout = tail;
    output.stderr.clear();
    Ok(())
}

/// Writes the last whole lines of a running command's log to `to`, with their secrets blanked. It does nothing if the
/// log still has `known_bytes`. Returns the log's size.
pub fn copy_end(directory: &Path, to: &Path, secrets: &SharedFinder, known_bytes: Option<u64>) -> io::Result<u64> {
    let file = open(directory)?;
    let metadata = file.metadata()?;
    let bytes = metadata.len();
    if !metadata.is_file() || known_bytes == Some(bytes) {
        return Ok(bytes);
    }
    let (lines, is_cut) = last_lines(file, directory, secrets)?;

    let private = private_folder(directory)?;
    let blanked = private.path().join("blanked");
    fs::write(&blanked, if is_cut { format!("…{lines}") } else { lines })?;
    fs::create_dir_all(to.with_file_name(""))?;
    fs::rename(blanked, to).map(|()| bytes)
}

/// Returns the last whole lines of a running command's log with their secrets blanked, or `None` if it has no log.
pub fn lines_so_far(directory: &Path, secrets: &SharedFinder) -> io::Result<Option<String>> {
    let Ok(file) = open(directory) else { return Ok(None) };
    if !file.metadata()?.is_file() {
        return Ok(None);
    }
    let (lines, is_cut) = last_lines(file, directory, secrets)?;
    Ok(Some(if is_cut { lines.split_once('\n').unwrap_or_default().1.into() } else { lines }))
}

/// Returns the end of the log with its secrets blanked, and whether its beginning is left out.
fn last_lines(mut file: cap_std::fs::File, directory: &Path, secrets: &SharedFinder) -> io::Result<(String, bool)> {
    let most = (CONTEXT_BYTES + TAIL_BYTES) as u64;
    let bytes = file.metadata()?.len();
    let mut window = Vec::new();
    file.seek(SeekFrom::Start(bytes.saturating_sub(most)))?;
    file.take(most).read_to_end(&mut window)?;
    let window = String::from_utf8_lossy(&window);
    let start = window.ceil_char_boundary(window.len().saturating_sub(TAIL_BYTES));
    // An unfinished line may end in half of a secret, which would not be recognised.
    let end = window.rfind('\n').map_or(0, |at| at + 1).max(start);
    Ok((with_relative_paths(&secrets.scrubbed_part(&window, start..end), directory), start > 0))
}

/// Returns the end of a command's log as it is now. Its secrets are not blanked.
pub fn raw_end(directory: &Path) -> io::Result<String> {
    let mut file = open(directory)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES as u64);
    let mut end = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(TAIL_BYTES as u64).read_to_end(&mut end)?;
    Ok(with_relative_paths(&String::from_utf8_lossy(&end), directory))
}

/// Opens the log where it lies. The command may have replaced it or its folder with a link or a pipe.
fn open(directory: &Path) -> io::Result<cap_std::fs::File> {
    let tree = Dir::open_ambient_dir(directory, ambient_authority())?;
    tree.open_with(FILE, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))
}

/// Makes a temporary folder beside the directory, where no command can write.
fn private_folder(directory: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(layout::COLLECTING).tempdir_in(directory.with_file_name(""))
}

/// A path in the check tree would lead the worker away from its own clone.
fn with_relative_paths(text: &str, directory: &Path) -> String {
    let place = directory.to_string_lossy();
    text.replace(&format!("{place}/"), "").replace(&*place, ".")
}

/// Returns the text just before the part of the log that is kept, and a reader of that part. The earlier text is needed
/// because a secret may begin in it.
fn end_of(log: &Path) -> io::Result<(String, Box<dyn BufRead>)> {
    let mut file = File::open(log)?;
    let mut before = Vec::new();
    let start = file.metadata()?.len().saturating_sub(LOG_BYTES);
    let context = start.min(CONTEXT_BYTES as u64);
    file.seek(SeekFrom::Start(start - context))?;
    (&mut file).take(context).read_to_end(&mut before)?;
    Ok((String::from_utf8_lossy(&before).into_owned(), Box::new(BufReader::new(file.take(LOG_BYTES)))))
}
