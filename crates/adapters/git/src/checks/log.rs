//! Capturing a command's whole output. The Harness keeps only the end, so the command redirects its output to a file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use concierge_ports::outbound::checks::SharedFinder;
use concierge_ports::outbound::shell::CommandOutput;
use concierge_workdir::layout;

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

/// Moves the log from the directory to `to` with its secrets blanked, and puts its end into `output`. Only a few chunks
/// of the log are in memory at a time.
pub fn take(directory: &Path, output: &mut CommandOutput, to: &Path, secrets: &SharedFinder) -> io::Result<()> {
    let private = tempfile::Builder::new().prefix(layout::COLLECTING).tempdir_in(directory.with_file_name(""))?;
    let taken = private.path().join("log");
    let blanked = private.path().join("blanked");
    // The command may have replaced the log with a link or a pipe.
    let is_there = fs::rename(directory.join(FILE), &taken).is_ok() && fs::symlink_metadata(&taken)?.is_file();
    let (before, written) = if is_there { end_of(&taken)? } else { (String::new(), Box::new(io::empty()) as _) };
    let whole = written.chain(output.stdout.as_bytes()).chain(output.stderr.as_bytes());

    let mut kept = File::create(&blanked)?;
    let mut tail = String::new();
    let place = directory.to_string_lossy();
    chunks::each(before, whole, |window, chunk| {
        // Paths are made relative, since a path in the check tree would lead the worker away from its own clone.
        let chunk = secrets.scrubbed_part(window, chunk).replace(&format!("{place}/"), "").replace(&*place, ".");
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
