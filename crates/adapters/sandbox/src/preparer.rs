//! The broker's state for one sandbox. It prepares commands, and decides what the Harness's tools may reach.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use concierge_ports::outbound::sandbox::{Mechanism, Sandbox};
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use tempfile::NamedTempFile;
use url::Url;

use crate::denials::{self, Record};
use crate::files::view::View;
use crate::files::{self, SystemScan, steps};
use crate::launch::{self, Launch};
#[cfg(target_os = "linux")]
use crate::linux::{entrance, namespaces::Namespaces, relay::Relay};
use crate::network::certificates::Failure;
use crate::network::gate::Gate;
use crate::network::proxy;
use crate::network::rules::Endpoint;
use crate::settings::Settings;
use crate::user::User;
use crate::variables::{self, Connection};
use crate::{home, random, runner};

const INCOMPLETE: &str = "this Ticket is from outside, and this machine cannot isolate its commands in full. The operator \
    can read why with `concierge doctor`, and allow it with `concierge accept-isolation`";

/// How the sandbox's commands reach the network: the proxy's URL, and on Linux the relay.
struct Egress {
    proxy: String,
    #[cfg(target_os = "linux")]
    relay: Option<Arc<Relay>>,
}

impl Egress {
    /// Call this within the runtime, while the process still has only one thread.
    fn open(runner: &[String], gate: Arc<Gate>) -> Result<Self, Failure> {
        let listen = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        match runner::identify(runner)? {
            #[cfg(target_os = "linux")]
            (Mechanism::Namespaces, options) => {
                let namespaces = Namespaces::make(&runner[..options])
                    .map_err(|error| format!("bubblewrap could not give the sandbox a network of its own: {error}"))?;
                let listener = namespaces.inside(listen)??;
                let proxy = format!("http://{}", listener.local_addr()?);
                tokio::spawn(proxy::serve(listener, gate.clone(), None));
                Ok(Self { relay: Some(Relay::start(namespaces, gate)?), proxy })
            }
            _ => {
                let listener = listen()?;
                let login = format!("sandbox:{}", random::word()?);
                let proxy = format!("http://{login}@{}", listener.local_addr()?);
                tokio::spawn(proxy::serve(listener, gate, Some(format!("Basic {}", STANDARD.encode(login)))));
                Ok(Self {
                    proxy,
                    #[cfg(target_os = "linux")]
                    relay: None,
                })
            }
        }
    }
}

pub struct Preparer {
    user: User,
    scan: SystemScan,
    gate: Arc<Gate>,
    /// If the network could not be set up, no command runs, but the Harness's tools are still checked.
    egress: Result<Egress, String>,
    sandbox: Sandbox,
    settings: Settings,
    certificates: Option<NamedTempFile>,
}

impl Preparer {
    pub fn new(runner: &[String]) -> Self {
        let user = User::current();
        let gate = Arc::<Gate>::default();
        let scan = SystemScan::new(&user);
        let egress = Egress::open(runner, gate.clone()).map_err(|error| error.to_string());
        Self {
            user,
            scan,
            gate,
            egress,
            sandbox: Sandbox::default(),
            settings: Settings::default(),
            certificates: None,
        }
    }

    pub fn set(&mut self, sandbox: Sandbox) -> Result<(), Failure> {
        #[cfg(target_os = "linux")]
        if let Ok(Egress { relay: Some(relay), .. }) = &self.egress
            && let Some(wanted) = &sandbox.network.entrance
            && self.sandbox.network.entrance.as_ref() != Some(wanted)
        {
            entrance::open(wanted, relay.clone())?;
        }
        self.settings = Settings::read(&self.user, &sandbox.variables);
        self.sandbox = sandbox;
        self.gate.configure(&self.user, &self.settings, &self.sandbox.network)
    }

    pub fn launch(&mut self, runner: Vec<String>, also: &[PathBuf]) -> Result<Launch, Failure> {
        let mechanism = runner::identify(&runner)?.0;
        if self.sandbox.needs_full_isolation && mechanism != Mechanism::Namespaces {
            return Err(INCOMPLETE.into());
        }
        let home = PathBuf::from(&self.sandbox.home);
        let in_home = |error: io::Error| format!("the sandbox's home {} could not be made: {error}", home.display());
        std::fs::create_dir_all(&home).map_err(in_home)?;
        // The home's path is made canonical, since an older bubblewrap cannot bind a path that goes through a link.
        self.sandbox.home = dunce::canonicalize(&home).map_err(in_home)?.to_string_lossy().into();
        self.write_certificates(&home).map_err(in_home)?;
        let egress = self.egress.as_ref().map_err(String::clone)?;
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let mut view = self.view(also);
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let mut launch = Launch::default();
        home::populate(&home, &self.user, &self.settings, &view).map_err(in_home)?;
        #[cfg(target_os = "linux")]
        if let Some(relay) = &egress.relay {
            relay.prepare(&mut view);
            launch.namespaces = relay.namespaces.to_join()?;
        }
        if launch.namespaces.is_empty() == (mechanism == Mechanism::Namespaces) {
            return Err("the Harness has changed its runner while this sandbox was open".into());
        }
        let connection = Connection {
            proxy: &egress.proxy,
            certificates: self.certificates.as_ref().and_then(|file| file.path().to_str()),
            cargo_registries: self.settings.logins.iter().filter_map(|it| it.cargo_registry.as_deref()).collect(),
        };
        let steps = if launch.namespaces.is_empty() { Vec::new() } else { steps::steps(&view) };
        let runner = runner::extend(runner, &self.sandbox, &view, &steps)?;
        let mut environment = variables::of_command(&self.user, &self.sandbox, &connection);
        environment.insert(launch::MECHANISM.into(), mechanism.to_string());
        Ok(Launch { runner, environment, steps, ..launch })
    }

    /// Returns the denial for a file that a tool of the Harness may not read. The path must be canonical.
    pub fn check_file(&self, path: &Path) -> Option<Denial> {
        let of_another_user = || Denial { wanted: Grant::new(GrantKind::Read, path.display()), is_grantable: false };
        let is_another_users = self.user.is_root && files::system::needs_capabilities(path);
        is_another_users.then(of_another_user).or_else(|| denials::of_path(&self.view(&[]), path))
    }

    pub fn check_fetch(&self, url: &str) -> Result<Option<Denial>, Failure> {
        Ok(self.gate.check_fetch(&Endpoint::of_url(&Url::parse(url.trim())?).ok_or("the URL names no host")?))
    }

    /// Returns what was reached and denied since the last call. `failure` is the output of a command that has failed.
    pub fn take_record(&self, failure: Option<&str>) -> Record {
        let mut record = self.gate.take_record();
        if let Some(output) = failure {
            let guessed = denials::guess(&self.user, &self.sandbox, &self.view(&[]), output);
            let names = std::mem::take(&mut record.unconnected);
            let hosts = names.iter().filter_map(|name| denials::guess_port(name, output));
            guessed.into_iter().chain(hosts).for_each(|denial| record.deny(denial));
        }
        record
    }

    fn view(&self, also: &[PathBuf]) -> View {
        files::view(&self.user, &self.scan, &self.settings, &self.sandbox, also)
    }

    /// Writes the certificate bundle for commands. It lies beside the home, where they can read it but not write it.
    fn write_certificates(&mut self, home: &Path) -> io::Result<()> {
        let is_there = self.certificates.as_ref().is_some_and(|file| file.path().exists());
        if let Some(authority) = self.gate.authority().filter(|_| !is_there) {
            let file = NamedTempFile::with_suffix_in(".pem", home.parent().unwrap_or(home))?;
            std::fs::write(&file, &authority.bundle)?;
            self.certificates = Some(file);
        }
        Ok(())
    }
}
