//! A real PostgreSQL for tests: the one that `CONCIERGE_TEST_POSTGRES` names, else one in a container if the feature
//! `containers` is on, else the installed binaries in a temporary directory.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use reqwest::Url;
use tempfile::TempDir;

use crate::process::output;

/// The URL of a database whose user may create others. It may hold a password.
pub const SERVER_VARIABLE: &str = "CONCIERGE_TEST_POSTGRES";
const PASSWORD: &str = "password-for-tests";

pub struct Server {
    url: Url,
    local: Option<Local>,
    _container: Option<Box<dyn Send + Sync>>,
}

/// An empty database, which is dropped with this.
pub struct Database {
    /// Without the password.
    pub url: String,
    pub password: Option<String>,
    pub server: Arc<Server>,
    name: String,
}

impl Database {
    /// On a server that is shared by all the tests that run at this moment.
    pub fn new() -> Result<Self> {
        static SHARED: Mutex<Weak<Server>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let server = shared.upgrade().map_or_else(|| Server::any().map(Arc::new), Ok)?;
        *shared = Arc::downgrade(&server);
        drop(shared);
        Self::on(server)
    }

    pub fn on(server: Arc<Server>) -> Result<Self> {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let name = format!("concierge_test_{}_{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        execute(&server.url, &format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'"))?;
        let mut url = server.url.clone();
        let password = url.as_str().parse::<tokio_postgres::Config>()?.get_password().map(<[u8]>::to_vec);
        url.set_path(&name);
        url.set_password(None).map_err(|()| anyhow!("{SERVER_VARIABLE} names no server"))?;
        Ok(Self { url: url.into(), password: password.map(String::from_utf8).transpose()?, server, name })
    }

    /// Returns the first column of each row.
    pub fn execute(&self, sql: &str) -> Result<Vec<String>> {
        let mut url = self.server.url.clone();
        url.set_path(&self.name);
        execute(&url, sql)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        drop(execute(&self.server.url, &format!("DROP DATABASE {} WITH (FORCE)", self.name)));
    }
}

/// Blocks, on a thread of its own, so that it can be called with or without a runtime.
fn aside<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| scope.spawn(work).join()).map_err(|_| anyhow!("a thread panicked"))?
}

fn execute(url: &Url, sql: &str) -> Result<Vec<String>> {
    aside(|| {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let (client, connection) = tokio_postgres::connect(url.as_str(), tokio_postgres::NoTls).await?;
            tokio::spawn(connection);
            let first = |message| match message {
                tokio_postgres::SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
                _ => None,
            };
            Ok(client.simple_query(sql).await?.into_iter().filter_map(first).collect())
        })
    })
}

fn url_on(host: impl std::fmt::Display, port: u16) -> Result<Url> {
    Ok(format!("postgres://postgres:{PASSWORD}@{host}:{port}/postgres").parse()?)
}

impl Server {
    fn any() -> Result<Self> {
        match env::var(SERVER_VARIABLE) {
            Ok(url) => Ok(Self { url: url.parse().context(SERVER_VARIABLE)?, local: None, _container: None }),
            #[cfg(feature = "containers")]
            Err(_) => aside(Self::in_container),
            #[cfg(not(feature = "containers"))]
            Err(_) => Self::local(),
        }
    }

    #[cfg(feature = "containers")]
    fn in_container() -> Result<Self> {
        use testcontainers_modules::postgres::Postgres;
        use testcontainers_modules::testcontainers::runners::SyncRunner;
        use testcontainers_modules::testcontainers::{Container, ImageExt};

        /// Removing a container blocks on a runtime, which a test's own thread may not do.
        struct Running(Option<Container<Postgres>>);

        impl Drop for Running {
            fn drop(&mut self) {
                let container = self.0.take();
                drop(std::thread::spawn(|| drop(container)).join());
            }
        }

        let container = Postgres::default().with_password(PASSWORD).with_tag("15-alpine").start()?;
        let url = url_on(container.get_host()?, container.get_host_port_ipv4(5432)?)?;
        Ok(Self { url, local: None, _container: Some(Box::new(Running(Some(container)))) })
    }

    /// From the installed binaries. Only such a server can be stopped and started.
    pub fn local() -> Result<Self> {
        let port = free_port()?;
        let server = Self { url: url_on("127.0.0.1", port)?, local: Some(Local::create(port)?), _container: None };
        server.start().map(|()| server)
    }

    pub fn start(&self) -> Result<()> {
        self.control(&["start", "--wait", "--log", "log"])
    }

    /// As in a crash: every connection is cut, and the next start recovers from the log.
    pub fn stop(&self) -> Result<()> {
        self.control(&["stop", "--wait", "--mode", "immediate"])
    }

    /// Puts a file into the data directory, where the server reads it at its next start.
    pub fn put(&self, name: &str, content: &[u8]) -> Result<()> {
        let local = self.local.as_ref().context("this server is not ours")?;
        let from = local.folder.path().join("upload");
        fs::write(&from, content)?;
        output(local.command("install").args(["-m", "600", "upload"]).arg(Path::new("data").join(name))).map(drop)
    }

    /// Starts Debian's PgBouncer in front of the server, with these lines in its settings.
    pub fn pooler(&self, settings: &str) -> Result<Pooler> {
        let local = self.local.as_ref().context("this server is not ours")?;
        let (port, server) = (free_port()?, self.url.port().context("the server has no port")?);
        let config = format!(
            "[databases]\n* = host=127.0.0.1 port={server}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users.txt\n{settings}\n"
        );
        let file = local.folder.path().join(format!("pgbouncer-{port}.ini"));
        fs::write(&file, config)?;
        fs::write(local.folder.path().join("users.txt"), format!("\"postgres\" \"{PASSWORD}\"\n"))?;
        let mut keeper = local.command("sh");
        keeper.args(["-c", r#"/usr/sbin/pgbouncer -q "$0" & read -r _; kill -9 $!"#]).arg(file);
        Ok(Pooler { port, keeper: keeper.stdin(Stdio::piped()).spawn()? })
    }

    fn control(&self, args: &[&str]) -> Result<()> {
        let local = self.local.as_ref().context("this server is not ours")?;
        let log = || fs::read_to_string(local.folder.path().join("log")).unwrap_or_default();
        output(local.command(local.binaries.join("pg_ctl")).args(["-D", "data"]).args(args)).map(drop).with_context(log)
    }
}

pub struct Pooler {
    pub port: u16,
    /// Stops it once its input closes.
    keeper: Child,
}

impl Drop for Pooler {
    fn drop(&mut self) {
        drop(self.keeper.wait());
    }
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

struct Local {
    binaries: PathBuf,
    /// The user and group to run as. PostgreSQL refuses to run as root.
    owner: Option<(u32, u32)>,
    /// Stops the server once its input closes, and so also when the test is killed.
    keeper: Option<Child>,
    folder: TempDir,
}

/// Debian keeps them off the `PATH`.
pub fn binaries() -> Option<PathBuf> {
    let debian =
        fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|each| each.path().join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    debian.chain(env::split_paths(&path)).find(|folder| folder.join("initdb").is_file())
}

impl Local {
    fn create(port: u16) -> Result<Self> {
        let binaries = binaries().with_context(|| format!("install PostgreSQL, or set {SERVER_VARIABLE}"))?;
        let id = |args: &[&str]| -> Result<u32> { Ok(output(Command::new("id").args(args))?.trim().parse()?) };
        let owner = if id(&["-u"])? == 0 { Some((id(&["-u", "nobody"])?, id(&["-g", "nobody"])?)) } else { None };
        let mut local = Self { binaries, owner, keeper: None, folder: tempfile::tempdir()? };
        let folder = local.folder.path();
        #[cfg(unix)]
        std::os::unix::fs::chown(folder, owner.map(|owner| owner.0), None)?;
        fs::write(folder.join("password"), PASSWORD)?;
        let options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale"];
        output(local.command(local.binaries.join("initdb")).args(["-D", "data", "-E", "UTF8"]).args(options))?;
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 200\n\
             fsync = off\n"
        );
        fs::write(folder.join("data/postgresql.conf"), settings)?;

        let mut keeper = local.command("sh");
        keeper.args(["-c", r#"read -r _; "$0" stop -D data --mode immediate"#]).arg(local.binaries.join("pg_ctl"));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut keeper, 0);
        local.keeper = Some(keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        Ok(local)
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path());
        #[cfg(unix)]
        if let Some((user, group)) = self.owner {
            use std::os::unix::process::CommandExt;
            command.uid(user).gid(group);
        }
        command
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        drop(self.keeper.take().map(|mut keeper| keeper.wait()));
    }
}
