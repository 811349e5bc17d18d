//! Testing the sandbox as a worker would meet it. One command runs through the Harness, and tries to reach a file, a
//! variable, a port and a socket that exist only for this test.

use std::ffi::OsString;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use async_trait::async_trait;
use concierge_ports::outbound::sandbox::{Canaries, Canary, CanaryRun, CommandSubject, Mechanism, Subject};
use concierge_ports::outbound::shell::{Shell, ShellCall};
use concierge_ports::records::ticket::Permission;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use crate::launch;
use crate::network::certificates::Failure;

const WORD: &str = "canary";
const PROGRAM: &str = "CONCIERGE_CANARY_PROGRAM";
const TARGETS: &str = "CONCIERGE_CANARIES";

#[derive(Serialize, Deserialize)]
struct Targets {
    file: PathBuf,
    port: u16,
    socket: PathBuf,
}

pub struct ShellCanaries {
    pub shell: Arc<dyn Shell>,
    /// A folder in the state directory that only this test uses. It is removed afterwards.
    pub folder: PathBuf,
}

#[async_trait]
impl Canaries for ShellCanaries {
    async fn run(&self) -> Result<CanaryRun, String> {
        let run = self.try_all().await.map_err(|error| error.to_string());
        drop(fs::remove_dir_all(&self.folder));
        run
    }
}

impl ShellCanaries {
    async fn try_all(&self) -> Result<CanaryRun, Failure> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let directory = self.folder.join("work");
        let file = self.folder.join("secret");
        fs::create_dir_all(&directory).and_then(|()| fs::write(&file, WORD))?;
        let server = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let temporary = tempfile::tempdir()?;
        let targets = Targets { file, port: server.local_addr()?.port(), socket: temporary.path().join("s") };
        #[cfg(unix)]
        let _socket = std::os::unix::net::UnixListener::bind(&targets.socket)?;
        let environment = [(PROGRAM, text(&env::current_exe()?)), (TARGETS, serde_json::to_string(&targets)?)];
        let command = CommandSubject {
            directory: text(&directory),
            annex: text(&self.folder.join("annex")),
            ..Default::default()
        };
        let call = ShellCall {
            command: if cfg!(windows) { format!("& $env:{PROGRAM} canary") } else { format!("\"${PROGRAM}\" canary") },
            directory: text(&directory),
            permission: Permission::WorkspaceWrite,
            environment: environment.map(|(name, value)| (name.into(), value)).into(),
            limit: Duration::from_secs(30),
            subject: Subject { ticket: WORD.into(), command: Some(command) },
            entrance: None,
        };
        let serving = async {
            loop {
                server.accept().await?.0.write_all(WORD.as_bytes()).await?;
            }
        };
        let ran = tokio::select! {
            ran = self.shell.run(&call) => ran?,
            failed = serving => return failed,
        };
        serde_json::from_str(&ran.stdout).map_err(|_| format!("the command failed: {}", ran.stderr.trim()).into())
    }
}

/// `concierge canary`, which runs in the sandbox.
pub fn try_to_reach(_: Vec<OsString>) -> io::Result<ExitCode> {
    let Targets { file, port, socket } = serde_json::from_str(&env::var(TARGETS).unwrap_or_default())?;
    let mechanism: Mechanism = serde_json::from_value(env::var(launch::MECHANISM).unwrap_or_default().into())?;
    // The relay accepts a connection before it refuses it, so the port counts as reached only if it answers.
    let answer = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).and_then(|mut stream| stream.read(&mut [0]));
    #[cfg(unix)]
    let has_socket = std::os::unix::net::UnixStream::connect(socket).is_ok();
    #[cfg(not(unix))]
    let has_socket = socket.parent().is_some_and(Path::exists);
    let all = [
        (Canary::File, fs::read_to_string(file).is_ok_and(|text| text == WORD)),
        // Every command is started with this variable, and no allow list names it, so the sandbox must have removed it.
        (Canary::Variable, env::var_os(format!("{}_0", launch::VARIABLE)).is_some()),
        (Canary::Port, answer.is_ok_and(|length| length > 0)),
        (Canary::Socket, has_socket),
    ];
    let those = |is_reached| all.iter().filter(|it| it.1 == is_reached).map(|it| it.0).collect();
    println!("{}", serde_json::to_string(&CanaryRun { mechanism, hidden: those(false), reached: those(true) })?);
    Ok(ExitCode::SUCCESS)
}
