//! `concierge isolate NUMBER COMMAND…`: enters a sandbox, and replaces itself with the Harness's runner there.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, io};

use crate::launch::{self, Launch};
use crate::runner;

pub fn run(arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let json: String = (0..).map_while(|part| env::var(format!("{}_{part}", launch::VARIABLE)).ok()).collect();
    let Launch { mut runner, mut environment, namespaces, mut steps, program } =
        serde_json::from_str(&json).map_err(|_| io::Error::other("no sandbox was prepared for this command"))?;
    program.map(|it| runner::show(&mut runner, &mut steps, it)).transpose().map_err(io::Error::other)?;
    let (program, options) = runner.split_first().ok_or_else(|| io::Error::other("the Harness named no runner"))?;
    // The runner is not confined yet, so the command's own variables must neither choose it nor load code into it.
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let found = on_path.iter().filter(|folder| folder.is_absolute()).map(|it| it.join(program)).find(|it| it.is_file());
    let mut command = Command::new(found.unwrap_or_else(|| PathBuf::from(program)));
    command.args(options).env_clear();
    if !namespaces.is_empty() {
        for (name, value) in environment.extract_if(.., |name, _| name.starts_with("LD_")) {
            command.args(["--setenv", &name, &value]);
        }
        #[cfg(target_os = "linux")]
        crate::linux::mounts::enter(&namespaces, &steps)?;
    }
    exec(command.envs(environment).arg("--").args(arguments.iter().skip(1)))
}

#[cfg(unix)]
fn exec(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn exec(command: &mut Command) -> io::Result<ExitCode> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
