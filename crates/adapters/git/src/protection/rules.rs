//! What the targets of a Makefile or a justfile run.

use std::collections::{BTreeMap, BTreeSet};

/// How often a variable's value is searched for further variables.
const EXPANSIONS: usize = 4;
const LINE_BYTES: usize = 100_000;

#[derive(Default)]
pub struct Rules {
    /// The files from which further rules are included.
    pub included: Vec<String>,
    variables: BTreeMap<String, String>,
    rules: Vec<Rule>,
}

struct Rule {
    targets: Vec<String>,
    prerequisites: String,
    lines: Vec<String>,
}

impl Rules {
    pub fn add(&mut self, text: &str) {
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            let words = |text: &str| {
                Vec::from_iter(text.split_whitespace().map(|word| word.trim_matches(['\'', '"', '@']).to_owned()))
            };
            if line.starts_with([' ', '\t']) {
                if let Some(rule) = self.rules.last_mut() {
                    rule.lines.push(line.trim_start_matches([' ', '\t', '@', '-', '+']).into());
                }
            } else if line.starts_with('#') {
                continue;
            } else if let Some(("include" | "-include" | "import" | "import?", files)) = line.split_once(' ') {
                self.included.extend(words(&self.expanded(files)));
            } else if let Some((name, value)) = line.split_once('=')
                && let name = name.trim_start_matches("export ").trim_end_matches([' ', ':', '?', '+'])
                && !name.contains([' ', ':'])
            {
                self.variables.insert(name.into(), value.trim().trim_matches(['\'', '"']).into());
            } else if let Some((targets, rest)) = line.split_once(':') {
                let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
                let targets = words(&self.expanded(targets));
                self.rules.push(Rule { targets, prerequisites: prerequisites.into(), lines: vec![command.into()] });
            }
        }
    }

    /// Returns the commands of those targets and of their prerequisites. If none of the targets exists, it uses the
    /// default target.
    pub fn commands(&self, targets: &[String]) -> Vec<String> {
        let known = || self.rules.iter().flat_map(|rule| &rule.targets);
        let mut waiting = Vec::from_iter(known().filter(|target| targets.contains(target)).cloned());
        if waiting.is_empty() {
            let first = known().find(|target| !target.starts_with('.'));
            waiting.extend(self.variables.get(".DEFAULT_GOAL").or(first).cloned());
        }
        let mut seen = BTreeSet::new();
        let mut commands = Vec::new();
        while let Some(target) = waiting.pop() {
            for rule in self.rules.iter().filter(|rule| !seen.contains(&target) && rule.targets.contains(&target)) {
                waiting.extend(self.expanded(&rule.prerequisites).split_whitespace().map(String::from));
                commands.push(self.expanded(&rule.lines.join("\n")).replace("$$", "$"));
            }
            seen.insert(target);
        }
        commands
    }

    fn expanded(&self, text: &str) -> String {
        let mut text = text.replace("$(MAKE)", "make").replace("${MAKE}", "make");
        for (name, value) in std::iter::repeat_n(&self.variables, EXPANSIONS).flatten() {
            for form in
                [format!("$({name})"), format!("${{{name}}}"), format!("{{{{{name}}}}}"), format!("{{{{ {name} }}}}")]
            {
                if text.len() + text.matches(&form).count() * value.len() < LINE_BYTES {
                    text = text.replace(&form, value);
                }
            }
        }
        text
    }
}
