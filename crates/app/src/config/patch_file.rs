//! The YAML file that holds the config. The Harness keeps its old config if that does not parse, and passes over what
//! stands in the wrong place, with no word of either.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::why::{self, Why};
use libyaml_safer::{Document, Node, NodeData, Parser};

use super::keys::KEYS;
use super::unknown;

const ID: &str = "concierge";

#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub line: u64,
    /// It quotes no value, since that may be a secret.
    pub what: Why,
    /// Set if the Harness takes the file, and so hands us a config that surely lacks something.
    pub loses_config: bool,
}

#[derive(Default)]
pub struct PatchFile {
    pub mistakes: Vec<Mistake>,
    /// Of each key of our config.
    pub lines: BTreeMap<String, u64>,
}

#[derive(Clone, Copy)]
struct Yaml<'a> {
    document: &'a Document,
    node: &'a Node,
}

impl<'a> Yaml<'a> {
    fn at(self, index: i32) -> Option<Self> {
        Some(Self { node: self.document.get_node(index)?, ..self })
    }

    fn line(self) -> u64 {
        self.node.start_mark.line + 1
    }

    fn text(self) -> Option<&'a str> {
        if let NodeData::Scalar { value, .. } = &self.node.data { Some(value) } else { None }
    }

    fn items(self) -> Option<Vec<Self>> {
        let NodeData::Sequence { items, .. } = &self.node.data else { return None };
        items.iter().map(|item| self.at(*item)).collect()
    }

    /// Each key with its line and its value. What is no mapping has none.
    fn entries(self) -> Vec<(&'a str, u64, Self)> {
        let NodeData::Mapping { pairs, .. } = &self.node.data else { return Vec::new() };
        let entry = |key: Self, value| Some((key.text()?, key.line(), self.at(value)?));
        pairs.iter().filter_map(|pair| entry(self.at(pair.key)?, pair.value)).collect()
    }

    fn get(self, key: &str) -> Option<Self> {
        self.entries().into_iter().find(|(name, ..)| *name == key).map(|(.., value)| value)
    }

    fn id(self) -> Option<&'a str> {
        self.get("id")?.text()
    }
}

pub fn read(text: &str) -> PatchFile {
    let mut file = PatchFile::default();
    match parse(text) {
        Ok(document) => file.check(&document),
        Err((line, what)) => file.note(line, what),
    }
    file
}

fn parse(text: &str) -> Result<Document, (u64, Why)> {
    // The Harness's parser allows a tab on a line that has nothing else but a comment, and this one does not.
    let is_idle =
        |line: &str| line.contains('\t') && line.split('#').next().is_some_and(|start| start.trim().is_empty());
    let lines: Vec<_> = text.lines().map(|line| if is_idle(line) { "" } else { line }).collect();
    let text = lines.join("\n") + "\n";
    let (mut input, mut parser) = (text.as_bytes(), Parser::new());
    parser.set_input_string(&mut input);
    let broken = |error: libyaml_safer::Error| {
        let line = error.problem_mark().map_or(0, |mark| mark.line);
        let has_tab = lines.get(line as usize).is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
        let why = if has_tab { why::yaml_has_tabs() } else { Why::quote(error.problem()) };
        (line + 1, why::invalid_yaml(why))
    };
    let document = Document::load(&mut parser).map_err(broken)?;
    let Some(root) = document.nodes.first().map(|node| Yaml { document: &document, node }) else { return Ok(document) };
    match Document::load(&mut parser).map(|next| next.nodes.first().map(|node| node.start_mark.line + 1)) {
        Ok(None) => Ok(document),
        // A new profile's file is an empty list, below which rows get pasted.
        _ if root.items().is_some_and(|rows| rows.is_empty()) => Err((root.line(), why::rows_after_empty_list())),
        Ok(Some(line)) => Err((line, why::second_yaml_document())),
        Err(error) => Err(broken(error)),
    }
}

impl PatchFile {
    fn note(&mut self, line: u64, what: Why) {
        self.mistakes.push(Mistake { line, what, loses_config: false });
    }

    fn note_loss(&mut self, line: u64, what: Why) {
        self.mistakes.push(Mistake { line, what, loses_config: true });
    }

    fn check(&mut self, document: &Document) {
        let all: Vec<_> = document.nodes.iter().map(|node| Yaml { document, node }).collect();
        let Some(root) = all.first() else { return };
        for mapping in &all {
            let mut seen = BTreeSet::new();
            for (key, line, _) in mapping.entries().into_iter().filter(|(key, ..)| !seen.insert(*key)) {
                self.note(line, why::key_given_twice(key));
            }
        }
        let rows = root.items().unwrap_or_default();
        let stray = root.items().map_or(Some(*root), |rows| rows.into_iter().find(|row| row.entries().is_empty()));
        if let Some(stray) = stray {
            return self.note(stray.line(), why::not_a_row());
        }
        // One with a name installs the plugin, and so stands under `insert`.
        for nested in all.iter().filter(|each| each.id() == Some(ID) && each.get("name").is_none()) {
            if !rows.iter().any(|row| std::ptr::eq(row.node, nested.node)) {
                self.note_loss(nested.line(), why::row_indented());
            }
        }
        let (mut configured_at, mut follows_ours) = (None, false);
        for row in rows {
            match row.id() {
                Some(ID) => self.check_ours(row, &mut configured_at),
                Some(id) if id == "dsh-concierge" || strsim::osa_distance(ID, &id.to_lowercase()) <= 2 => {
                    self.note_loss(row.line(), why::row_id_misspelt());
                }
                None if follows_ours && row.get("insert").is_none() => {
                    self.note_loss(row.line(), why::row_without_id());
                }
                _ => self.check_foreign(row),
            }
            follows_ours = row.id() == Some(ID);
        }
    }

    fn check_ours(&mut self, row: Yaml, configured_at: &mut Option<u64>) {
        for (key, line, value) in row.entries() {
            if key == "config" {
                if let Some(earlier) = configured_at.replace(line) {
                    self.note_loss(line, why::config_replaced(earlier));
                }
                self.lines = value.entries().into_iter().map(|(key, line, _)| (key.into(), line)).collect();
            } else if unknown::is_near("config", key) {
                self.note_loss(line, why::config_misspelt(key));
            } else if KEYS.iter().any(|known| known.name == key) || unknown::correction(key).is_some() {
                self.note_loss(line, why::key_outside_config(key));
            }
        }
    }

    fn check_foreign(&mut self, row: Yaml) {
        let entries = row.entries().into_iter().chain(row.get("config").map(Yaml::entries).unwrap_or_default());
        for (key, line, _) in entries.filter(|(key, ..)| unknown::LIMIT_KEYS.contains(key)) {
            self.note(line, why::key_in_foreign_row(key));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OURS: &str = "- id: concierge\n  config:\n    concurrency: 5\n";

    #[test]
    fn each_mistake_has_its_line() {
        for (text, line, words, loses_config) in [
            ("*\tlanguage: en\n", 4, "not with tabs", false),
            ("*   language: en\n", 4, "not valid YAML", false),
            ("*    concurrency: 6\n", 4, "concurrency is given twice", false),
            ("# Yours\r\n[]\r\n*", 2, "nothing after the line `[]`", false),
            ("*---\n*", 5, "second document", false),
            ("concierge:\n  concurrency: 5\n", 1, "must begin with", false),
            ("*- id: other\n  config:\n    dailyTokenBudget: 9\n", 6, "another plugin", false),
            ("*  dailyTokenBudget: 9\n", 4, "indented under `config:`", true),
            ("- id: concierge\n  confg: {}\n", 2, "spelt config", true),
            ("- id: concierge\n- config: {}\n", 2, "has no id", true),
            ("- id: dsh-concierge\n  config: {}\n", 1, "must be concierge", true),
            ("- id: other\n  config:\n  - id: concierge\n", 3, "not be indented", true),
            ("**", 5, "whole config of line 2", true),
        ] {
            let found = read(&text.replace('*', OURS)).mistakes;
            let is_it =
                |it: &Mistake| (it.line, it.loses_config) == (line, loses_config) && it.what.english().contains(words);
            assert!(matches!(&found[..], [only] if is_it(only)), "{text}: {found:?}");
        }
    }

    #[test]
    fn what_the_harness_takes_is_no_mistake() {
        for text in [
            "",
            "[]\n# - id: concierge\n",
            "\u{feff}---\n*\t\n\t# A note\n    testMarkers: [\n  a,\n]\n",
            "*    stateDir: !!js process.env.STATE\n- id: concierge\n  disabled: true\n",
            "*- insert:\n  - {id: concierge, name: dsh-concierge}\n- id: other\n  config: &a {concurrency: 1}\n",
            "[\n\t{\"id\": \"concierge\", \"config\": {}}\n]",
        ] {
            assert_eq!(read(&text.replace('*', OURS)).mistakes, [], "{text}");
        }
        assert_eq!(read(OURS).lines, [("concurrency".into(), 3)].into());
    }
}
