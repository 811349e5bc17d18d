//! Running a git that signs, so that it never asks for a passphrase and never hangs.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use concierge_ports::outbound::repositories::RepositoryError;
use concierge_workdir::layout;
use tokio::process::Command;

use crate::git::{self, Git, failed, require_success};
use crate::sandboxed::quoted;
use crate::scratch::Scratch;
use crate::source_repository::{SourceRepository, is_true};

/// How long one signature may take. An agent that waits for a touch or a confirmation is given up after this.
const LIMIT: Duration = Duration::from_secs(10);
/// The options with which GnuPG fails where it would start a pinentry.
const GNUPG_OPTIONS: &str = "--batch --no-tty --pinentry-mode error";
/// With these variables, `ssh-keygen` asks a program that gives no answer, and does not ask on the terminal.
const NO_PASSPHRASE: [(&str, &str); 2] = [("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")];
/// The variables through which any other signing program would find a screen or a terminal.
const SCREENS: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "GPG_TTY"];

#[derive(Default)]
pub struct Signer {
    /// Git's options that name the signing program.
    pub options: Vec<String>,
    /// The folder of the script that starts GnuPG.
    _folder: Option<Scratch>,
}

impl Signer {
    /// Returns `None` if the operator's git does not sign commits. A temporary folder may be made beside `clone`.
    pub fn of(source: &SourceRepository, clone: &Path) -> Result<Option<Self>, RepositoryError> {
        if !source.setting("commit.gpgsign").is_some_and(is_true) {
            return Ok(None);
        }
        let format = source.setting("gpg.format").unwrap_or("openpgp");
        let Some(program) = gnupg_program(source, format) else { return Ok(Some(Self::default())) };
        // Git passes no options of ours to a signing program, so a script adds them.
        let folder = Scratch::beside(clone, layout::COLLECTING)?;
        let script = folder.path().join("sign");
        let program = match program.strip_prefix("~/") {
            Some(below_home) => format!("~/{}", quoted(below_home)),
            None => quoted(program),
        };
        fs::write(&script, format!("#!/bin/sh\nexec {program} {GNUPG_OPTIONS} \"$@\"\n")).map_err(failed)?;
        #[cfg(unix)]
        fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o700)).map_err(failed)?;
        let options = vec!["-c".into(), format!("gpg.{format}.program={}", script.display())];
        Ok(Some(Self { options, _folder: Some(folder) }))
    }

    /// Runs a git command that has [`Self::options`], and returns its standard output.
    pub async fn run(&self, git: Git<'_>, mut command: Command, input: &[u8]) -> Result<Vec<u8>, RepositoryError> {
        command.envs(NO_PASSPHRASE);
        for name in SCREENS {
            command.env_remove(name);
        }
        // A process group of its own cannot read the terminal, and can be ended as a whole.
        #[cfg(unix)]
        command.process_group(0);
        let child = git::spawn(&mut command, Stdio::piped())?;
        let mut group = ProcessGroup(child.id());
        let output = Git { limit: git.limit.min(LIMIT), ..git }.finish(child, input).await?;
        group.release();
        require_success(output)
    }
}

/// Returns the signing program, if it takes GnuPG's options.
fn gnupg_program<'a>(source: &'a SourceRepository, format: &str) -> Option<&'a str> {
    match format {
        "openpgp" => {
            let keys = ["gpg.program", "gpg.openpgp.program"];
            let set = source.settings.iter().rfind(|(key, _)| keys.contains(&key.as_str()));
            Some(set.map_or("gpg", |(_, program)| program.as_str()))
        }
        "x509" => {
            let program = source.setting("gpg.x509.program").unwrap_or("gpgsm");
            Path::new(program).file_stem().is_some_and(|name| name == "gpgsm").then_some(program)
        }
        _ => None,
    }
}

/// The processes of a git that has not ended. They are killed when this is dropped, since killing git alone would leave
/// its signing program waiting.
struct ProcessGroup(Option<u32>);

impl ProcessGroup {
    fn release(&mut self) {
        self.0 = None;
    }
}

#[cfg(unix)]
impl Drop for ProcessGroup {
    fn drop(&mut self) {
        use nix::sys::signal::{Signal, killpg};
        if let Some(id) = self.0 {
            // The group may have ended by itself.
            killpg(nix::unistd::Pid::from_raw(id.cast_signed()), Signal::SIGKILL).ok();
        }
    }
}
