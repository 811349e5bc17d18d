//! Generates the reference for commands, config keys and tools. Each page's text above the marker is written by hand.

use std::collections::HashMap;
use std::{env, fs};

use clap::{Arg, Command};
use serde_json::{Value, json};

const REGENERATE: &str = "UPDATE_TYPES=1 cargo test --workspace --bin concierge reference";
const MARKER: &str = "<!--generated-->\n";

#[test]
fn the_page_of_commands_is_current() {
    let root = concierge_cli::definition(&crate::kinds::flags());
    let mut page = CommandsPage::default();
    let shared: Vec<_> = root.get_arguments().map(|flag| format!("`{}`: {}", written(flag), help(flag))).collect();
    page.blocks.extend(["## Every command".into(), lines(&shared)]);
    let (groups, others): (Vec<_>, Vec<_>) =
        root.get_subcommands().filter(|command| !command.is_hide_set()).partition(|command| command.has_subcommands());
    for group in groups {
        page.blocks.push(format!("## {}", group.get_name()));
        group.get_subcommands().for_each(|command| page.add(&format!("{} ", group.get_name()), command));
    }
    page.blocks.push("## Other commands".into());
    others.into_iter().for_each(|command| page.add("", command));
    assert_current("cli.md", &page.blocks.join("\n\n"));
}

#[test]
fn the_page_of_config_keys_is_current() {
    assert_current("config.md", &crate::config::reference::tables());
}

#[test]
fn the_page_of_tools_is_current() {
    let tools: Vec<_> = concierge_dsh::described_tools().iter().map(|tool| json!(tool)).collect();
    let mut blocks = Vec::new();
    for (heading, roles) in [
        ("Routers", json!(["router"])),
        ("workers", json!(["worker"])),
        ("reviewers", json!(["reviewer"])),
        ("all", json!(["router", "worker", "helper", "reviewer"])),
    ] {
        blocks.push(format!("## For {heading}"));
        blocks.extend(tools.iter().filter(|tool| tool["shown_to"] == roles).map(tool_entry));
    }
    assert_eq!(blocks.iter().filter(|block| !block.starts_with('#')).count(), tools.len(), "a tool has no heading");
    assert_current("tools.md", &blocks.join("\n\n"));
}

fn assert_current(name: &str, generated: &str) {
    let path = format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    let committed = fs::read_to_string(&path).unwrap().replace('\r', "");
    let (introduction, _) = committed.split_once(MARKER).unwrap_or_else(|| panic!("docs/{name} lacks {MARKER}"));
    let current = format!("{introduction}{MARKER}\n{generated}\n");
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(&path, current).unwrap();
    } else {
        assert!(committed == current, "docs/{name} is stale. Run: {REGENERATE}");
    }
}

/// One paragraph, with hard line breaks.
fn lines(lines: &[String]) -> String {
    lines.join("\\\n").replace('<', "\\<")
}

#[derive(Default)]
struct CommandsPage {
    blocks: Vec<String>,
    /// What was last said of each argument, which is not said again.
    said: HashMap<String, String>,
}

impl CommandsPage {
    fn add(&mut self, group: &str, command: &Command) {
        let (mut usage, mut explained) = (vec![format!("{group}{}", command.get_name())], Vec::new());
        let mut heading = None;
        let flags = command.get_arguments().filter(|argument| !argument.is_positional());
        for argument in command.get_positionals().chain(flags).filter(|argument| !argument.is_hide_set()) {
            let (name, help) = (written(argument), help(argument));
            let is_new = !help.is_empty() && self.said.insert(name.clone(), help.clone()).as_ref() != Some(&help);
            if argument.is_required_set() {
                usage.push(name.clone());
            } else if argument.is_positional() || !is_new {
                usage.push(format!("[{name}]"));
            }
            if argument.get_help_heading() != heading {
                heading = argument.get_help_heading();
                explained.extend(heading.map(|heading| format!("*{heading}:*")));
            }
            explained.extend(is_new.then(|| format!("`{name}`: {help}")));
        }
        explained.insert(0, format!("**`{}`**: {}", usage.join(" "), command.get_about().unwrap()));
        self.blocks.push(lines(&explained));
    }
}

fn written(argument: &Arg) -> String {
    let named = argument.get_value_names().and_then(|names| names.first());
    let value = named.map_or_else(|| argument.get_id().as_str().to_uppercase(), ToString::to_string);
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    match argument.get_long() {
        Some(long) if argument.get_action().takes_values() => format!("{short}--{long} {value}"),
        Some(long) => format!("{short}--{long}"),
        None if matches!(argument.get_action(), clap::ArgAction::Append) => format!("{value}…"),
        None => value,
    }
}

fn help(argument: &Arg) -> String {
    let mut parts = Vec::from_iter(argument.get_help().map(ToString::to_string));
    if argument.get_action().takes_values() {
        let values: Vec<_> = argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        parts.extend((!values.is_empty()).then(|| format!("({})", values.join(", "))));
        parts.extend(argument.get_default_values().iter().map(|value| format!("[default: {}]", value.display())));
    }
    parts.extend(argument.get_env().map(|name| format!("[env: {}]", name.display())));
    parts.join(" ")
}

fn tool_entry(tool: &Value) -> String {
    let (mut bare, mut explained) = (Vec::new(), Vec::new());
    for (name, meaning) in parameters("", &tool["parameters"]) {
        match meaning.as_str() {
            "" => bare.push(name),
            _ => explained.push(format!("{name}: {meaning}")),
        }
    }
    let opening = format!("**`{}`**: {}", tool["name"].as_str().unwrap(), tool["description"].as_str().unwrap());
    explained.insert(0, opening);
    explained.extend((!bare.is_empty()).then(|| bare.join(", ")));
    lines(&explained)
}

/// Each parameter as it is written, with its meaning. Those of a list's items follow the list.
fn parameters(prefix: &str, object: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}{}", if schema["type"] == "array" { "[]" } else { "" });
        let is_required = object["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let values = schema["enum"].as_array().map(|values| {
            values.iter().map(|value| format!("`{}`", value.as_str().unwrap())).collect::<Vec<_>>().join(", ")
        });
        let meaning: Vec<_> = values.as_deref().into_iter().chain(schema["description"].as_str()).collect();
        found.push((format!("`{path}`{}", if is_required { "\\*" } else { "" }), meaning.join(". ")));
        found.extend(parameters(&format!("{path}."), &schema["items"]));
    }
    found
}
