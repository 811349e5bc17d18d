//! A network of its own for a sandbox, which all of its commands share.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::process::{self, Command, Stdio};
use std::thread;

use nix::sched::{CloneFlags, setns};

use crate::launch::Namespace;

pub struct Namespaces {
    /// The user namespace. It is unset for root, which needs none.
    user: Option<File>,
    network: File,
}

impl Namespaces {
    /// Creates the namespaces through bubblewrap, since some systems allow no other program to. This process must have
    /// only one thread.
    pub fn make(bubblewrap: &[String]) -> io::Result<Self> {
        let (program, options) = bubblewrap.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut holder = Command::new(program);
        holder.args(options).args((!nix::unistd::geteuid().is_root()).then_some("--unshare-user-try"));
        holder.args(["--unshare-net", "--dev-bind", "/", "/", "--", "/bin/sh", "-c", "echo $$; read _"]);
        let mut holder = holder.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut id = String::new();
        holder.stdout.take().map(|output| BufReader::new(output).read_line(&mut id)).transpose()?;
        let open = |kind| File::open(format!("/proc/{}/ns/{kind}", id.trim()));
        let opened = open("user").and_then(|user| Ok((user, open("net")?)));
        drop(holder.stdin.take());
        let mut stderr = String::new();
        holder.stderr.take().map(|mut errors| errors.read_to_string(&mut stderr)).transpose()?;
        holder.wait()?;
        let (user, network) = opened.map_err(|error| io::Error::other(format!("{} ({error})", stderr.trim())))?;
        let is_new = |kind, file: &File| {
            Ok::<_, io::Error>(fs::metadata(format!("/proc/self/ns/{kind}"))?.ino() != file.metadata()?.ino())
        };
        if !is_new("net", &network)? {
            return Err(io::Error::other("the runner made no network namespace"));
        }
        let user = is_new("user", &user)?.then_some(user);
        user.as_ref().map(|user| setns(user, CloneFlags::CLONE_NEWUSER)).transpose()?;
        Ok(Self { user, network })
    }

    /// Runs `make` on a thread inside the network namespace. A socket stays in the namespace in which it was made,
    /// whichever thread uses it later.
    pub fn inside<T: Send>(&self, make: impl FnOnce() -> T + Send) -> io::Result<T> {
        let enter = || Ok(setns(&self.network, CloneFlags::CLONE_NEWNET).map(|()| make())?);
        thread::scope(|scope| scope.spawn(enter).join()).unwrap_or_else(|_| Err(io::ErrorKind::Other.into()))
    }

    pub fn to_join(&self) -> io::Result<Vec<Namespace>> {
        let held = |file: &File| {
            let path = format!("/proc/{}/fd/{}", process::id(), file.as_raw_fd()).into();
            Ok(Namespace { path, inode: file.metadata()?.ino() })
        };
        self.user.iter().chain([&self.network]).map(held).collect()
    }
}
