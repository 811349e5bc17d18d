//! Who may know whom.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use regex::Regex;
use serde_json::Value;

/// Each may use only those before it.
const DOMAIN: &str = "limits text reference change ticket concierge notes disk isolation models costs results attachments reading \
    outages projects review supervision work landing goals cleanup schedules sources router hosts stats panel engine";
const PORTS: &str = "backoff json limits text why records outbound store inbound";

/// Each library, with each of the features that this selection of packages gives it.
fn features(selection: &[&str]) -> BTreeSet<(String, String)> {
    let tree = ["tree", "--locked", "--edges=no-build,no-proc-macro", "--prefix=none", "--format={p}|{f}|"];
    let output = Command::new(env!("CARGO")).args(tree).args(selection).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let of_line = |line: &str| {
        let [package, features, _] = line.split('|').collect::<Vec<_>>()[..] else { return Vec::new() };
        features.split(',').chain([""]).map(|feature| (package.to_owned(), feature.to_owned())).collect()
    };
    String::from_utf8(output.stdout).unwrap().lines().flat_map(of_line).collect()
}

/// Tests share their build with the whole workspace, and a release is built alone. A feature that only tests turn on
/// can hide a fault of the release, such as a pattern that does not compile.
#[test]
fn tests_run_the_libraries_that_a_release_has() {
    // The features that tests add to these only add items, so the release would not compile if it needed one.
    let harmless = ["async-tungstenite", "futures-util", "hyper", "hyper-util", "indexmap", "slab"];
    let released = features(&["--package=concierge", "--edges=no-dev"]);
    assert!(released.len() > 100, "{released:?}");
    let differing: Vec<_> = features(&["--workspace"])
        .into_iter()
        .filter(|tested| released.contains(&(tested.0.clone(), String::new())) && !released.contains(tested))
        .filter(|(package, _)| !harmless.iter().any(|name| package.split(' ').next() == Some(name)))
        .collect();
    assert_eq!(differing, []);
}

#[test]
fn crates_depend_only_inwards() {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let root = Path::new(metadata["workspace_root"].as_str().unwrap()).join("crates");
    let pure = [
        "async-trait",
        "croner",
        "futures-util",
        "glob",
        "hex",
        "infer",
        "jiff",
        "regex",
        "secrecy",
        "serde",
        "serde_json",
        "serde_with",
        "sha1",
        "sha2",
        "strum",
        "thiserror",
        "ts-rs",
        "unicode-segmentation",
    ];

    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        if !Path::new(package["manifest_path"].as_str().unwrap()).starts_with(&root) || name == "concierge" {
            continue;
        }
        checked += 1;
        for dependency in package["dependencies"].as_array().unwrap() {
            let needed = dependency["name"].as_str().unwrap();
            if needed == "concierge-workdir" {
                assert!(["concierge-files", "concierge-git"].contains(&name), "{name} may not know {needed}");
            } else if needed == "concierge-sql" {
                assert!(["concierge-sqlite", "concierge-postgres"].contains(&name), "{name} is no store");
            } else if dependency["path"].is_string() {
                assert_eq!(needed, "concierge-ports", "{name} may know no crate of ours but the ports");
            } else if dependency["kind"].is_null() && ["concierge-ports", "concierge-domain"].contains(&name) {
                assert!(pure.contains(&needed), "{name} must stay free of IO, but depends on {needed}");
            }
        }
    }
    assert!(checked >= 5, "the ports, the domain and the adapters were found");
}

#[test]
fn folders_use_only_those_before_them() {
    for (name, order) in [("domain", DOMAIN), ("ports", PORTS)] {
        for (module, used) in imports(&modules(&crate_dir(name))) {
            for other in used.iter().filter(|other| !other.is_empty() && !module.is_empty()) {
                assert!(rank(order, other) <= rank(order, &module), "in {name}, {module} may not use {other}");
            }
        }
    }
}

/// All use cases are methods of one type, so these calls need no import.
#[test]
fn use_cases_call_only_those_before_them() {
    let (definition, call) = (pattern(r"(?m)^    pub.* fn (\w+)"), pattern(r"self\s*\.(\w+)\("));
    let mut cases = modules(&crate_dir("domain"));
    cases.retain(|_, code| code.contains("Concierge {"));
    let homes: BTreeMap<_, _> = cases
        .iter()
        .flat_map(|(module, code)| definition.captures_iter(code).map(move |found| (found[1].to_owned(), module)))
        .collect();
    assert!(homes.len() > 50, "the use cases were found");
    for (module, code) in &cases {
        for (name, home) in call.captures_iter(code).filter_map(|found| homes.get_key_value(&found[1])) {
            assert!(rank(DOMAIN, home) <= rank(DOMAIN, module), "{module} may not call {name} of {home}");
        }
    }
}

#[test]
fn the_ports_and_the_domain_hold_no_sql() {
    let sql = pattern(r"\b(SELECT|INSERT INTO|DELETE FROM|WHERE|ORDER BY|IS NOT NULL)\b");
    for name in ["ports", "domain"] {
        for (module, code) in modules(&crate_dir(name)) {
            assert!(!sql.is_match(&code), "{module} in {name} has SQL");
        }
    }
}

#[test]
fn no_crate_has_an_import_circle() {
    for directory in product_crates().into_iter().chain(["../xtask", "../tests", "../tests/kit"].map(crate_dir)) {
        assert_eq!(in_circles(imports(&modules(&directory))), [""; 0], "in {}", directory.display());
    }
}

#[test]
fn a_circle_is_found_also_through_a_parent() {
    let sources = [("", "pub use a::A;"), ("a", "use crate::{b::{self, B}, c};"), ("b", "use super::A;"), ("c", "")];
    let modules = sources.map(|(module, code)| (module.to_owned(), code.to_owned())).into();
    assert_eq!(in_circles(imports(&modules)), ["a", "b"]);
}

/// Each is compiled once, since that takes longer than searching a file.
fn pattern(source: &str) -> Rc<Regex> {
    thread_local!(static COMPILED: RefCell<BTreeMap<String, Rc<Regex>>> = RefCell::default());
    let compile = || Regex::new(source).unwrap().into();
    COMPILED.with_borrow_mut(|compiled| compiled.entry(source.into()).or_insert_with(compile).clone())
}

fn crate_dir(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(name)
}

fn product_crates() -> Vec<PathBuf> {
    let adapters = crate_dir("adapters").read_dir().unwrap().map(|entry| entry.unwrap().path());
    adapters.chain(["ports", "domain", "workdir", "panel", "app"].map(crate_dir)).collect()
}

fn rank(order: &str, module: &str) -> usize {
    let folder = module.split("::").next();
    order
        .split(' ')
        .position(|name| Some(name) == folder)
        .unwrap_or_else(|| panic!("{module} has no place in the order"))
}

/// Each module's code, without its comments and its tests. The crate's root has the empty name.
fn modules(directory: &Path) -> BTreeMap<String, String> {
    let root = directory.join("src");
    let (ending, no_code) =
        (pattern(r"(?:(?:^|::)(?:mod|lib|main))?\.rs$"), pattern(r"(?ms)^ *//.*?$|^#\[cfg\(test\)\]\nmod \w+ \{.*"));
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |file: PathBuf| {
        let name = file.strip_prefix(&root).unwrap().to_string_lossy().replace(['/', '\\'], "::");
        (ending.replace(&name, "").into(), no_code.replace_all(&std::fs::read_to_string(file).unwrap(), "").into())
    };
    files.filter(|file| file.extension() == Some("rs".as_ref())).map(module).collect()
}

/// Every path that begins with one of the `roots`, with braces multiplied out.
fn paths(code: &str, roots: &str) -> Vec<Vec<String>> {
    let token = pattern(r"\w+|::|\S");
    let mut found = Vec::new();
    for start in pattern(&format!(r"(?:^|[^:\w])((?:{roots})::)")).captures_iter(code) {
        let (mut path, mut open) = (Vec::<String>::new(), Vec::new());
        let mut goes_on = true;
        for word in token.find_iter(code.split_at(start.get(1).unwrap().start()).1).map(|word| word.as_str()) {
            match word {
                "::" => goes_on = true,
                "{" if goes_on => open.push(path.len()),
                _ if goes_on && word != "}" => {
                    path.push(word.into());
                    found.extend([path.clone()]);
                    goes_on = false;
                }
                _ if open.is_empty() => break,
                "," => {
                    path.truncate(*open.last().unwrap());
                    goes_on = true;
                }
                "}" => {
                    open.pop();
                    goes_on = false;
                }
                _ => {}
            }
        }
    }
    let is_leaf =
        |(index, path): &(usize, &Vec<String>)| !found.get(index + 1).is_some_and(|next| next.starts_with(path));
    found.iter().enumerate().filter(is_leaf).map(|(_, path)| path.clone()).collect()
}

/// What each module uses, apart from its own submodules, which it may assemble.
fn imports(modules: &BTreeMap<String, String>) -> BTreeMap<String, BTreeSet<String>> {
    let child = |parent: &str, name: &str| {
        Some(format!("{parent}::{name}").trim_start_matches(':').to_owned()).filter(|path| modules.contains_key(path))
    };
    let passed_on: BTreeMap<_, _> = modules
        .iter()
        .flat_map(|(parent, code)| {
            let statements: Vec<_> =
                code.split(';').filter_map(|statement| Some(statement.split_once("use ")?.1)).collect();
            let names = paths(&statements.join(";"), r"\w+").into_iter();
            names.filter_map(move |path| Some(((parent.clone(), path.last()?.clone()), child(parent, &path[0])?)))
        })
        .collect();
    let resolve = |from: &str, path: Vec<String>| {
        let mut at = from.to_owned();
        for name in path {
            at = match name.as_str() {
                "crate" => String::new(),
                "super" => at.rsplit_once("::").map_or("", |(parent, _)| parent).into(),
                _ => match child(&at, &name) {
                    Some(inner) => inner,
                    None => return passed_on.get(&(at.clone(), name)).cloned().unwrap_or(at),
                },
            };
        }
        at
    };
    let of = |(module, code): (&String, &String)| {
        let is_own = |other: &String| module.is_empty() || format!("{other}::").starts_with(&format!("{module}::"));
        let used = paths(code, "crate|super").into_iter().map(|path| resolve(module, path));
        (module.clone(), used.filter(|other| !is_own(other)).collect())
    };
    modules.iter().map(of).collect()
}

/// Peels off the modules that use nothing or that nothing uses, until only circles are left.
fn in_circles(mut graph: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let before = graph.clone();
        graph.retain(|module, used| {
            used.iter().any(|other| before.contains_key(other)) && before.values().any(|used| used.contains(module))
        });
        if graph.len() == before.len() {
            return graph.into_keys().collect();
        }
    }
}

#[test]
fn only_the_state_machine_changes_the_life_of_a_ticket() {
    let write = pattern(r"&mut [\w.]+\.life\b|\.life\s*=[^=]|\.life\b[\w., ]*\)\s*=[^=>]");
    let writers = modules(&crate_dir("domain")).into_iter().filter(|(_, code)| write.is_match(code));
    assert_eq!(Vec::from_iter(writers.map(|(module, _)| module)), ["ticket::machine"]);
}
