//! The packages for the npm registry: one for each engine, and the plugin, which names those as optional dependencies.
//!
//! The manifest in the checkout names none of them, so that a tarball or a git URL installs without the registry. A
//! release is always under a scope, since the names without one are not ours.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use crate::package::{self, NAME};
use crate::paths;

pub struct Release {
    pub manifest: Value,
    pub tarball: PathBuf,
}

/// Splits a packed plugin. `engines` has a directory for each platform. The plugin comes last, as it is published.
pub fn pack(plugin: &Path, engines: &Path, scope: &str, out: &Path) -> Result<Vec<Release>> {
    let name = scoped_name(scope)?;
    paths::remove_dir(out)?;
    let stage = out.join("stage");
    let mut manifest: Value = serde_json::from_slice(&fs::read(plugin.join("package.json"))?)?;
    let (mut releases, mut optional) = (Vec::new(), Map::new());
    for engine in paths::files_in(engines)? {
        let platform = engine.parent().and_then(Path::to_str).unwrap_or_default();
        let own = engine_manifest(&manifest, &name, platform)?;
        package::copy_engines(&engines.join(platform), &stage)?;
        paths::copy(&plugin.join("LICENSE"), &stage.join("LICENSE"))?;
        optional.insert(format!("{name}-{platform}"), manifest["version"].clone());
        releases.push(release(own, &stage, out)?);
    }

    for file in paths::files_in(plugin)?.iter().filter(|file| !file.starts_with("bin")) {
        paths::copy(&plugin.join(file), &stage.join(file))?;
    }
    // The Harness loads the plugin and its page by the package's name.
    rename_in(&stage.join("cordis.patch.yml"), &format!("name: '{NAME}"), &format!("name: '{name}"))?;
    rename_in(&stage.join("client.js"), &format!("load({{ id: '{NAME}'"), &format!("load({{ id: '{name}'"))?;
    manifest["name"] = name.into();
    manifest.as_object_mut().context("the manifest is no object")?.shift_remove("private");
    manifest["optionalDependencies"] = optional.into();
    releases.push(release(manifest, &stage, out)?);
    Ok(releases)
}

fn scoped_name(scope: &str) -> Result<String> {
    let owner = scope.strip_prefix('@').unwrap_or(scope);
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-_.".contains(letter);
    ensure!(!owner.is_empty() && owner.chars().all(is_plain), "`{scope}` is no npm scope like @acme");
    Ok(format!("@{owner}/{NAME}"))
}

fn rename_in(file: &Path, old: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(file)?;
    ensure!(text.contains(old), "{} does not have `{old}`", file.display());
    // The file may be a hard link to the package that it was copied from.
    fs::remove_file(file)?;
    Ok(fs::write(file, text.replace(old, new))?)
}

fn engine_manifest(plugin: &Value, name: &str, platform: &str) -> Result<Value> {
    let (os, cpu) = platform.split_once('-').with_context(|| format!("`{platform}` is no platform like linux-x64"))?;
    let mut manifest = json!({
        "name": format!("{name}-{platform}"),
        "description": format!("The engine of {name} for {platform}. Install {name}, which brings it."),
        "os": [os],
        "cpu": [cpu],
    });
    if os == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }
    for key in ["version", "license", "repository"].into_iter().filter(|key| !plugin[key].is_null()) {
        manifest[key] = plugin[key].clone();
    }
    Ok(manifest)
}

fn release(manifest: Value, stage: &Path, out: &Path) -> Result<Release> {
    fs::write(stage.join("package.json"), format!("{manifest:#}\n"))?;
    let tarball = package::npm_pack(stage, out)?;
    paths::remove_dir(stage)?;
    Ok(Release { manifest, tarball })
}
