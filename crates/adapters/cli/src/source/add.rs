//! `concierge source add`. Each kind brings its own flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args};
use concierge_ports::inbound::commands::NewSource;
use concierge_ports::outbound::source_kind::{Flag, Flags, SourceKind};
use concierge_ports::records::source::{AllowList, CommonConfig, Listed};
use concierge_ports::why::WhyError;
use serde_json::json;

use super::Which;
use crate::output::Output;
use crate::ports::KindFlags;
use crate::{Installation, user_file};

const DOCUMENT_BYTES: u64 = 64_000;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    which: Which,
    /// webhook, github or slack
    #[arg(long, default_value = "webhook")]
    kind: String,
    /// A person who may file work (repeatable)
    #[arg(long, value_name = "ID")]
    allow: Vec<String>,
    /// A bot that may file work (repeatable)
    #[arg(long, value_name = "ID")]
    bot_allow: Vec<String>,
    /// A file that holds the secret
    #[arg(long, value_name = "FILE", group = "secret")]
    token_file: Option<PathBuf>,
    /// A variable of the Harness's environment that holds the secret
    #[arg(long, value_name = "NAME", group = "secret")]
    token_env: Option<String>,
    /// The secret itself, which is written to a file that only you can read
    #[arg(long, value_name = "SECRET", group = "secret", allow_hyphen_values = true)]
    token: Option<String>,
    /// Let anyone who can reach the endpoint post to it
    #[arg(long, group = "secret")]
    no_auth: bool,
    /// The project that its Tickets work on
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Its Tickets' model, or a list `a,b` of models
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A public repository or a shared channel in which it may answer (repeatable)
    #[arg(long, value_name = "PLACE")]
    answer_in: Vec<String>,
    /// Replace the Source, even if that changes its settings or enables it
    #[arg(long)]
    replace: bool,
    #[arg(skip)]
    flags: Flags,
}

/// Adds the kinds' flags to `source add`. One that several kinds have is listed under the first.
pub fn with_kind_flags(mut command: clap::Command, declared: &KindFlags) -> clap::Command {
    for &(kind, Flag { name, help, repeatable }) in declared {
        if command.get_arguments().all(|known| known.get_id() != name) {
            let action = if repeatable { ArgAction::Append } else { ArgAction::Set };
            let heading = format!("With --kind {kind}");
            command = command.arg(Arg::new(name).long(name).help(help).action(action).help_heading(heading));
        }
    }
    command
}

impl Arguments {
    pub fn read_kind_flags(&mut self, matches: &ArgMatches, declared: &KindFlags) {
        let given = |&(_, Flag { name, .. })| Some((name.to_owned(), matches.get_many(name)?.cloned().collect()));
        self.flags = Flags(declared.iter().filter_map(given).collect());
    }
}

fn listed(kind: &dyn SourceKind, ids: &[String]) -> Vec<Listed> {
    ids.iter()
        .map(|id| Listed { id: kind.listed_id(id.trim()).into() })
        .filter(|listed| !listed.id.is_empty())
        .collect()
}

fn check_variable(flag: &str, name: &str) -> anyhow::Result<()> {
    let is_name = name.len() <= 100 && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    // A token such as `ghp_…` could be a name, and would be printed in the error about a variable that is not set.
    let is_likely = !name.contains(char::is_lowercase) || std::env::var_os(name).is_some();
    ensure!(is_name && is_likely, "--{flag} takes the name of a variable, not its value");
    Ok(())
}

pub async fn run(
    Installation { core, place }: &Installation,
    arguments: Arguments,
    output: Output,
) -> anyhow::Result<()> {
    let Arguments {
        which,
        kind,
        allow,
        bot_allow,
        token_file,
        token_env,
        token,
        no_auth,
        project,
        model,
        answer_in,
        replace,
        mut flags,
    } = arguments;
    let id = which.id()?;
    let kind = kind.trim().to_lowercase();
    let of_kind = core.source_kind(&kind).map_err(WhyError)?;
    if let Some(foreign) = flags.0.keys().find(|name| !of_kind.flags().iter().any(|flag| flag.name == *name)) {
        bail!("--{foreign} is no option of --kind {kind}");
    }
    token_env.iter().try_for_each(|name| check_variable("token-env", name))?;
    for (flag, values) in &mut flags.0 {
        for value in values {
            match flag.as_str() {
                flag if of_kind.documents().contains(&flag) => {
                    *value = user_file::at(Path::new(value), DOCUMENT_BYTES)?
                }
                flag if flag.ends_with("-file") => *value = std::path::absolute(&value)?.display().to_string(),
                flag if flag.ends_with("-env") => check_variable(flag, value)?,
                _ => {}
            }
        }
    }
    let kept = place.token_path(&id);
    let token_file = token.as_ref().map(|_| kept.clone()).or(token_file).map(std::path::absolute).transpose()?;
    let common = CommonConfig {
        token_file: token_file.map(|path| path.to_string_lossy().into_owned()),
        token_env,
        has_token: !no_auth,
        policy: AllowList { allowed: listed(of_kind, &allow), bots: listed(of_kind, &bot_allow) },
        project,
        model,
        answer_in,
    };
    let new = NewSource { id, kind, common, flags };
    core.validate_source(&new, replace).await?;
    let token_source = match (&token, &new.common.token_file, &new.common.token_env) {
        (Some(token), ..) => {
            place.keep_token(&new.id, token).context("cannot keep --token").map(|()| "inline".into())?
        }
        (_, Some(path), _) => format!("file:{path}"),
        (_, _, Some(name)) => format!("env:{name}"),
        _ if no_auth => "none".into(),
        _ => bail!("give --token-file, --token-env or --token. A webhook that anyone may post to needs --no-auth"),
    };
    let source = core.store_source(&new).await?;
    if new.common.token_file.as_deref().map(Path::new) != Some(&std::path::absolute(&kept)?) {
        place.forget_token(&new.id)?;
    }
    warn(of_kind, &new);
    let token = json!({"configured": !no_auth, "source": token_source, "fingerprint": source.token_fingerprint});
    output.print(&json!({"ok": true, "source": source, "token": token}), |_| format!("{} is enabled.", source.id))
}

fn warn(kind: &dyn SourceKind, NewSource { flags, common: CommonConfig { policy, .. }, .. }: &NewSource) {
    if policy.allowed.is_empty() && policy.bots.is_empty() && kind.implied_bots(flags).is_empty() {
        eprintln!("warning: with no --allow, every event is filtered");
    }
    if let Some(Listed { id }) = policy.allowed.iter().chain(&policy.bots).find(|listed| listed.id.contains(',')) {
        eprintln!("warning: {id:?} is taken as one id. Repeat the flag for several");
    }
    if let Some(warning) = kind.warning(flags) {
        eprintln!("warning: {warning}");
    }
}
