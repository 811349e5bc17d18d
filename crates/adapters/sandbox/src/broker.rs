//! `concierge sandbox-broker RUNNER…`: answers the shim about one sandbox, in JSON-RPC, until its input ends.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use concierge_ports::outbound::sandbox::Sandbox;
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::denials::{self, Record};
use crate::network::certificates::Failure;
use crate::preparer::Preparer;

/// The calls that the shim makes. Its `broker.js` declares the same ones as types.
#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all = "snake_case")]
enum Call {
    Set(Box<Sandbox>),
    Launch { runner: Vec<String>, also: Vec<PathBuf> },
    CheckFile(PathBuf),
    CheckFetch(String),
    RefuseTool(String),
    Take { failure: Option<String> },
}

pub fn serve(runner: Vec<OsString>) -> io::Result<ExitCode> {
    let runner: Vec<_> = runner.iter().map(|part| part.to_string_lossy().into_owned()).collect();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    let _within = handle.enter();
    let mut preparer = Preparer::new(&runner);
    // The runtime gets its own thread, so that the proxy keeps serving while this thread reads the disk for the next
    // command.
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    for line in io::stdin().lines() {
        let frame: Value = serde_json::from_str(&line?)?;
        let reply = match answer(&mut preparer, &frame) {
            Ok(result) => json!({ "id": frame["id"], "result": result }),
            Err(error) => json!({ "id": frame["id"], "error": { "message": error.to_string() } }),
        };
        io::Write::write_all(&mut io::stdout(), format!("{reply}\n").as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(preparer: &mut Preparer, frame: &Value) -> Result<Value, Failure> {
    let only = |denial: Option<Denial>| Record { denied: denial.into_iter().collect(), ..Record::default() };
    let record = match Call::deserialize(frame)? {
        Call::Set(sandbox) => return preparer.set(*sandbox).map(|()| Value::Null),
        Call::Launch { runner, also } => return Ok(serde_json::to_value(preparer.launch(runner, &also)?)?),
        Call::CheckFile(path) => only(preparer.check_file(&path)),
        Call::CheckFetch(url) => only(preparer.check_fetch(&url)?),
        Call::RefuseTool(name) => only(Some(Denial { wanted: Grant::new(GrantKind::Tools, name), is_grantable: true })),
        Call::Take { failure } => preparer.take_record(failure.as_deref()),
    };
    Ok(json!({ "words": denials::message(&record.denied), "reached": record.reached, "denied": record.denied }))
}
