//! Keeps docs/cli.md in step with the commands.

use std::collections::BTreeSet;

use clap::Command;

const MANUAL: &str = include_str!("../../../docs/cli.md");
/// Where the many flags of `source add` are, and the `--id` of each `source` command.
const OF_SOURCES: &str = concat!(
    include_str!("../../../docs/sources.md"),
    include_str!("../../../docs/github.md"),
    include_str!("../../../docs/slack.md"),
    include_str!("../../../docs/webhooks.md")
);

/// Each command that can be run, with the words that name it.
fn leaves<'a>(command: &'a Command, name: &str) -> Vec<(String, &'a Command)> {
    if !command.has_subcommands() {
        return vec![(name.trim().into(), command)];
    }
    let shown = command.get_subcommands().filter(|inner| !inner.is_hide_set());
    shown.flat_map(|inner| leaves(inner, &format!("{name} {}", inner.get_name()))).collect()
}

/// What is quoted in the first cell of each row of the table of commands.
fn usages() -> impl Iterator<Item = &'static str> {
    let cells = MANUAL.lines().filter_map(|row| row.strip_prefix("| `")?.split(" | ").next());
    cells.flat_map(|cell| cell.split('`').step_by(2)).filter(|usage| !usage.is_empty())
}

fn name_in(usage: &str) -> String {
    let is_name = |word: &&str| word.starts_with(|letter: char| letter.is_ascii_lowercase());
    usage.split(' ').take_while(is_name).collect::<Vec<_>>().join(" ")
}

fn flags_in(text: &str) -> BTreeSet<&str> {
    let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    words.filter_map(|word| word.strip_prefix("--")).collect()
}

#[test]
fn the_manual_lists_exactly_these_commands_with_their_flags() {
    let root = concierge_cli::definition(&crate::kinds::flags());
    let commands = leaves(&root, "");
    let names: BTreeSet<_> = commands.iter().map(|(name, _)| name.clone()).collect();
    assert_eq!(usages().map(name_in).collect::<BTreeSet<_>>(), names);
    for (name, command) in commands {
        let written = flags_in(usages().find(|usage| name_in(usage) == name).unwrap());
        let flags: BTreeSet<_> = command.get_arguments().filter_map(|argument| argument.get_long()).collect();
        let elsewhere = if name.starts_with("source ") { &flags_in(OF_SOURCES) & &flags } else { BTreeSet::new() };
        assert_eq!(&written | &elsewhere, flags, "{name}");
    }
}
