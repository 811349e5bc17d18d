//! A project's `preview` command while it runs.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use concierge_ports::outbound::links::Link;
use concierge_ports::outbound::previews::PreviewStatus;
use concierge_ports::outbound::shell::{CommandOutput, Shell, ShellCall};
use concierge_ports::why;
use concierge_workdir::blocking;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::folder::Folder;
use crate::checks::log;

/// How often a server that is starting is tried.
const INTERVAL: Duration = Duration::from_millis(100);

/// Dropping a server closes its link, ends its command and removes its folder, in that order.
pub struct Server {
    link: Box<dyn Link>,
    _command: JoinSet<()>,
    folder: Folder,
    /// Set when the command has ended.
    output: Arc<OnceLock<CommandOutput>>,
}

impl Server {
    pub fn start(shell: Arc<dyn Shell>, mut call: ShellCall, link: Box<dyn Link>, folder: Folder) -> Self {
        let entrance = link.entrance();
        call.environment.insert("PORT".into(), entrance.port.to_string());
        call.entrance = Some(entrance);
        call.limit = Duration::MAX;
        let output = Arc::<OnceLock<CommandOutput>>::default();
        let ended = output.clone();
        let mut command = JoinSet::new();
        command.spawn(async move {
            let ran = shell.run(&call).await;
            let mut ran = ran.unwrap_or_else(|error| CommandOutput { stderr: error, ..CommandOutput::default() });
            add_log(&mut ran, Path::new(&call.directory)).await;
            ended.get_or_init(|| ran);
        });
        Self { link, _command: command, folder, output }
    }

    pub fn status(&self) -> PreviewStatus {
        match self.output.get().cloned() {
            None => PreviewStatus::Running { url: self.link.url(), idle: self.link.idle() },
            Some(ran) if ran.succeeded() => PreviewStatus::Ended(ran, Some(why::preview_in_background())),
            Some(ran) => PreviewStatus::Ended(ran, None),
        }
    }

    /// Waits until the command answers on its port or ends. One that does neither in time counts as ended.
    pub async fn wait_for_answer(&self, patience: Duration) -> PreviewStatus {
        let waiting = async {
            while self.output.get().is_none() && !self.link.is_answered().await {
                sleep(INTERVAL).await;
            }
        };
        if timeout(patience, waiting).await.is_ok() {
            return self.status();
        }
        let mut ran = CommandOutput::default();
        add_log(&mut ran, self.folder.path()).await;
        PreviewStatus::Ended(ran, Some(why::preview_never_answered(self.link.entrance().port, patience.as_secs())))
    }
}

/// Adds what a command has written to its log file. Where there is no such file, the shell has kept the output.
pub async fn add_log(ran: &mut CommandOutput, directory: &Path) {
    let directory = directory.to_owned();
    let end = blocking(move || log::raw_end(&directory)).await;
    ran.stdout.insert_str(0, &end.unwrap_or_default());
}
