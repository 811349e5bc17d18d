//! Who may know whom.

use std::process::Command;

use serde_json::Value;

#[test]
fn crates_depend_only_inwards() {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let root = std::path::Path::new(metadata["workspace_root"].as_str().unwrap()).join("crates");
    let pure = [
        "async-trait",
        "hex",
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
    ];

    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        if !std::path::Path::new(package["manifest_path"].as_str().unwrap()).starts_with(&root) || name == "concierge" {
            continue;
        }
        checked += 1;
        for dependency in package["dependencies"].as_array().unwrap() {
            let needed = dependency["name"].as_str().unwrap();
            if dependency["path"].is_string() {
                assert_eq!(needed, "concierge-ports", "{name} may know no crate of ours but the ports");
            } else if dependency["kind"].is_null() && ["concierge-ports", "concierge-domain"].contains(&name) {
                assert!(pure.contains(&needed), "{name} must stay free of IO, but depends on {needed}");
            }
        }
    }
    assert!(checked >= 5, "the ports, the domain and the adapters were found");
}
