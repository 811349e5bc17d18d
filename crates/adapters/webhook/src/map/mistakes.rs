//! Maps that compile and yet cannot do what was meant. Jinja takes a missing variable for a blank, and text outside
//! braces for a constant, so these would drop or merge events with no error.

use std::collections::HashSet;

use concierge_ports::why::{self, Why};

/// What templates and expressions can read.
const VARIABLES: [&str; 5] = ["body", "item", "headers", "us", "thread"];
const OF_THE_EVENT: [&str; 3] = ["body", "item", "headers"];

/// The variables that a template or an expression reads, without Jinja's own functions.
pub type Used = HashSet<String>;

/// Corrects Jinja's list of variables, which misses what is sliced, as in `body.id[:8]`, and includes names that only a
/// branch sets.
pub fn corrected(mut used: Used, template: &str) -> Used {
    for code in template.split("{{").flat_map(|part| part.split("{%")).skip(1) {
        let code = code.split("}}").flat_map(|part| part.split("%}")).next().unwrap_or_default();
        let words = code.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
        let names: Vec<_> = words.filter_map(|word| word.split('.').next()).filter(|name| !name.is_empty()).collect();
        if let ["set", name, ..] = names[..] {
            used.remove(name);
        }
        used.extend(names.into_iter().filter(|name| VARIABLES.contains(name)).map(String::from));
    }
    used
}

pub fn unknown_variable(key: &str, used: &Used) -> Result<(), Why> {
    match used.iter().filter(|name| !VARIABLES.contains(&name.as_str())).min() {
        Some(name) => Err(why::map_key_wrong(key, why::map_variable_unknown(name))),
        None => Ok(()),
    }
}

/// Refuses a template that reads no variable, but names a field as an expression would.
pub fn missing_braces(key: &str, source: &str, used: &Used) -> Result<(), Why> {
    let is_field = |word: &&str| {
        word.split_once('.').is_some_and(|(root, field)| OF_THE_EVENT.contains(&root) && !field.is_empty())
    };
    let mut words = source.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
    match words.find(is_field).filter(|_| used.is_empty()) {
        Some(field) => Err(why::map_lacks_braces(key, field)),
        None => Ok(()),
    }
}

/// Refuses an `id` that different events would share, since an event with a known id is dropped as a repeat.
pub fn shared_id(id: &Used, thread: &Used, has_each: bool) -> Result<(), Why> {
    let reads = |name: &str| id.contains(name) || id.contains("thread") && thread.contains(name);
    if !OF_THE_EVENT.into_iter().any(reads) {
        return Err(why::map_id_constant());
    }
    if has_each && !reads("item") {
        return Err(why::map_id_without_item());
    }
    Ok(())
}
