//! `concierge project add`. The config is the operator's file, so this only prints what to put there.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use concierge_ports::records::checkout::Project;
use serde_json::json;

use super::commands::{self, Commands};
use crate::output::Output;
use crate::ports::Git;

#[derive(clap::Args)]
pub struct Arguments {
    /// The top of a git repository
    path: PathBuf,
    /// What you will call it [default: the folder's name]
    #[arg(long)]
    name: Option<String>,
}

pub async fn run(git: &dyn Git, Arguments { path, name }: Arguments, output: Output) -> Result<()> {
    ensure!(path.is_dir(), "there is no folder {}", path.display());
    let folder =
        path.canonicalize()?.file_name().context("a repository cannot be the root")?.to_string_lossy().into_owned();
    let name =
        name.unwrap_or(folder).trim().replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "-");
    let project = Project {
        path: std::path::absolute(&path)?.components().collect::<PathBuf>().display().to_string(),
        ..Project::default()
    };
    let base = git.base_of(&project).await?.name;
    let Commands { setup, check, preview, keep, found } = commands::guess(&path)?;
    let [setup, check] = [setup, check].map(|steps| Some(steps.join(" && ")).filter(|line| !line.is_empty()));

    // A string in JSON is one in YAML too.
    let keys = [
        ("path", Some(&project.path)),
        ("setup", setup.as_ref()),
        ("check", check.as_ref()),
        ("preview", preview.as_ref()),
    ];
    let mut lines: String =
        keys.into_iter().filter_map(|(key, value)| Some(format!("\n        {key}: {}", json!(value?)))).collect();
    if !keep.is_empty() {
        lines += &format!("\n        keep: {}", json!(keep));
    }
    let yaml = format!("- id: concierge\n  config:\n    projects:\n      {}:{lines}", json!(name));
    let explanation = match check {
        Some(_) => format!("The commands are guessed from {}.", found.join(", ")),
        None => "No tests were found. Add a `check` command, or results will not be checked.".into(),
    };
    let text = format!(
        "Put this into your profile's cordis.patch.yml, in the place of a lone `[]`. If that has a row `concierge`, add the project there.\n\n{yaml}\n\n\
         {explanation} Work starts from {base}, as long as that is checked out.\n\
         With the Harness running, try it: concierge project try {name}"
    );
    output.print(
        &json!({
            "name": name, "path": project.path, "setup": setup, "check": check, "preview": preview, "keep": keep,
            "yaml": yaml,
        }),
        |_| text,
    )
}
