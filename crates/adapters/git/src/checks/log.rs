//! All that a command prints. The Harness keeps only the end, so the command itself writes it to a file.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use concierge_ports::outbound::checks::SharedFinder;
use concierge_ports::outbound::shell::CommandOutput;
use concierge_workdir::layout;

use crate::chunks::{self, CONTEXT_BYTES};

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

/// Takes the log out of the directory, and puts its end into `output`. The whole is kept at `to`. Only a few pieces of it
/// are in memory at a time.
pub fn take(directory: &Path, output: &mut CommandOutput, to: &Path, secrets: &SharedFinder) -> io::Result<()> {
    let private = tempfile::Builder::new().prefix(layout::COLLECTING).tempdir_in(directory.with_file_name(""))?;
    let (taken, blanked) = (private.path().join("log"), private.path().join("blanked"));
    // The command may have put a link or a pipe in its place.
    let is_there = fs::rename(directory.join(FILE), &taken).is_ok() && fs::symlink_metadata(&taken)?.is_file();
    let (before, written) = if is_there { end_of(&taken)? } else { (String::new(), Box::new(io::empty()) as _) };
    let whole = written.chain(output.stdout.as_bytes()).chain(output.stderr.as_bytes());

    let (mut kept, mut tail, place) = (File::create(&blanked)?, String::new(), directory.to_string_lossy());
    chunks::each(before, whole, |window, piece| {
        // A path in the tree would lead the worker away from its own files.
        let piece = secrets.scrubbed_part(window, piece).replace(&format!("{place}/"), "").replace(&*place, ".");
        tail += &piece;
        tail.drain(..tail.ceil_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
        kept.write_all(piece.as_bytes())
    })?;
    drop(kept);
    fs::create_dir_all(to.with_file_name(""))?;
    fs::rename(blanked, to)?;
    (output.stdout, output.stderr) = (tail, String::new());
    Ok(())
}

/// What comes just before the end that is kept, since a secret may begin there, and that end.
fn end_of(log: &Path) -> io::Result<(String, Box<dyn BufRead>)> {
    let (mut file, mut before) = (File::open(log)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(LOG_BYTES);
    let context = start.min(CONTEXT_BYTES as u64);
    file.seek(SeekFrom::Start(start - context))?;
    (&mut file).take(context).read_to_end(&mut before)?;
    Ok((String::from_utf8_lossy(&before).into_owned(), Box::new(BufReader::new(file.take(LOG_BYTES)))))
}
