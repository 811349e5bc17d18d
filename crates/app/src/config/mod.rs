//! The plugin's config: every key is optional, and a wrong value is an error. An unknown key is a warning, unless it
//! was meant to keep work safe.

#[cfg(test)]
mod chinese_tests;
mod grants;
mod keys;
mod notify;
pub mod patch_file;
mod prices;
mod projects;
#[cfg(test)]
pub mod reference;
mod unknown;
mod values;

use std::path::PathBuf;

use concierge_ports::records::destination::Destination;
use concierge_ports::records::ids::HostId;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::SecretPlace;
use concierge_ports::why::{self, Why};
use keys::KEYS;
pub use projects::added_project;
use serde_json::Value;

use crate::database::{Server, machine_name};

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub settings: Settings,
    pub state_dir: Option<PathBuf>,
    pub router_preset_id: String,
    notify_url: Option<String>,
    database: Option<String>,
    password_file: Option<PathBuf>,
    password_variable: Option<String>,
    host_id: Option<HostId>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            state_dir: None,
            router_preset_id: "concierge-router".into(),
            notify_url: None,
            database: None,
            password_file: None,
            password_variable: None,
            host_id: None,
        }
    }
}

impl Config {
    /// Unset for SQLite.
    pub fn server(&self) -> Option<Server> {
        let Settings { database_password: password, host: host_id, .. } = self.settings.clone();
        Some(Server { url: self.database.clone()?, password, host_id })
    }
}

/// `config` has the default for each key that was wrong.
#[derive(Debug, Default)]
pub struct Reading {
    pub config: Config,
    pub errors: Vec<Why>,
    pub warnings: Vec<Why>,
}

pub fn read(raw: &Value) -> Reading {
    read_placed(raw, |_, remark| remark)
}

/// `with_place` adds a key's file and line to a remark about it.
pub fn read_placed(raw: &Value, with_place: impl Fn(&str, Why) -> Why) -> Reading {
    let mut reading = Reading::default();
    if !raw.is_null() && !raw.is_object() {
        reading.errors.push(why::config_not_a_mapping());
    }
    let is_blank = |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
    for (name, value) in raw.as_object().into_iter().flatten() {
        let placed = |remark| with_place(name, remark);
        match KEYS.iter().find(|key| key.name == name) {
            None => match unknown::correction(name) {
                Some(advice) => reading.errors.push(placed(why::config_key_must_be(format!("{name:?}"), advice))),
                None => {
                    let nearest = unknown::nearest(name);
                    reading.warnings.push(placed(why::unknown_config_key(format!("{name:?}"), nearest)));
                }
            },
            Some(_) if is_blank(value) => {}
            // The value is not shown, because a secret may have been put under the wrong key.
            Some(key) => {
                if let Err(allowed) = (key.set)(&mut reading.config, value) {
                    reading.errors.push(placed(why::config_key_must_be(name, allowed)));
                }
            }
        }
    }
    choose_database(&mut reading);
    let config = &mut reading.config;
    config.settings.notify.extend(config.notify_url.as_deref().map(Destination::of_notify_url));
    reading
}

fn choose_database(Reading { config, errors, warnings }: &mut Reading) {
    let in_file = config.password_file.as_ref().map(|path| SecretPlace::File(path.display().to_string()));
    if config.database.is_none() {
        if errors.is_empty() && (in_file.is_some() || config.password_variable.is_some() || config.host_id.is_some()) {
            warnings.push(why::host_keys_without_database());
        }
        return;
    }
    if in_file.is_some() && config.password_variable.is_some() {
        errors.push(why::two_database_passwords());
    }
    config.settings.database_password = in_file.or(config.password_variable.clone().map(SecretPlace::Variable));
    config.settings.host = config.host_id.clone().unwrap_or_else(|| machine_name().into());
}

/// The config without its unknown keys, which could hold anything, and without the secret that a URL may be.
pub fn known_part(raw: &Value) -> Value {
    let known = KEYS.iter().filter_map(|key| Some((key.name.to_owned(), raw.get(key.name)?.clone())));
    let mut known = Value::Object(known.collect());
    // The CLI runs no project's commands, and one may have a secret written into it.
    let projects =
        known.get_mut("projects").and_then(Value::as_object_mut).into_iter().flat_map(|all| all.values_mut());
    for project in projects {
        grants::withhold_values(project);
        project.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| key != "setup" && key != "check"));
        // The CLI must still know whether there is a preview.
        let is_filled = |command: &&mut Value| command.as_str().is_some_and(|text| !text.trim().is_empty());
        if let Some(command) = project.get_mut("preview").filter(is_filled) {
            *command = "withheld".into();
        }
    }
    grants::withhold_values(&mut known);
    if read(&known).config.notify_url.is_some() {
        known["notifyUrl"] = "https://withheld.invalid/".into();
    }
    known
}

#[cfg(test)]
mod tests {
    use concierge_ports::records::ticket::Permission;
    use serde_json::json;

    use super::*;

    pub fn errors_in_english(raw: &Value) -> Vec<String> {
        read(raw).errors.iter().map(Why::english).collect()
    }

    #[test]
    fn any_one_key_alone_is_valid() {
        let reading = read(&json!({"concurrency": 2.9, "workerPreset": " ", "workerPermission": " Read-Only "}));
        let settings = Settings { concurrency: 2, worker_permission: Permission::ReadOnly, ..Settings::default() };
        assert_eq!(reading.config, Config { settings, ..Config::default() });
        assert_eq!((reading.errors, reading.warnings), (vec![], vec![]));
        assert_eq!(read(&Value::Null).config, Config::default());
    }

    #[test]
    fn a_model_may_be_a_list() {
        let project = json!({"path": std::env::temp_dir(), "model": ["c", "d"]});
        let raw = json!({"workerModel": ["a", " b"], "reviewModel": "b", "projects": {"app": project}});
        let settings = read(&raw).config.settings;
        let lists = [&settings.worker_model, &settings.review_model, &settings.projects["app"].model];
        assert_eq!(lists.map(Option::as_deref), [Some("a, b"), Some("b"), Some("c, d")]);
        assert_eq!(
            errors_in_english(&json!({"reviewModel": ["a", 1]})),
            ["config key reviewModel must be a model's name, or a list of names from cheap to strong"]
        );
    }

    #[test]
    fn a_wrong_value_names_its_key_and_what_is_allowed() {
        let wrong = json!({"concurrency": 0, "inlineChars": "many", "workerPermission": "root", "stateDir": "state"});
        assert_eq!(
            errors_in_english(&wrong),
            [
                "config key concurrency must be a number of at least 1",
                "config key inlineChars must be a number of at least 200",
                "config key workerPermission must be one of read-only, workspace-write, danger-full-access",
                "config key stateDir must be an absolute path, or one that starts with ~/",
            ]
        );
    }

    #[test]
    fn an_unknown_key_gets_the_nearest_name_and_is_not_stored() {
        let raw = json!({"concurency": "s3cret", "inlineChars": 300});
        let warnings: Vec<_> = read(&raw).warnings.iter().map(Why::english).collect();
        assert_eq!(warnings, ["unknown config key \"concurency\"; did you mean concurrency?"]);
        assert_eq!(known_part(&raw), json!({"inlineChars": 300}));
    }

    #[test]
    fn a_near_miss_of_a_safety_key_is_an_error() {
        for (written, advice) in [
            ("dailyTokensBudget", "spelt dailyTokenBudget"),
            ("ticket_token_budget", "spelt ticketTokenBudget"),
            ("tokenBudget", "spelt dailyTokenBudget"),
            ("budget", "spelt dailyCostBudget"),
            ("ticketRunLimit", "spelt ticketRunLimitMs"),
            ("permission", "spelt workerPermission"),
            ("project", "spelt projects"),
            ("statedir", "spelt stateDir"),
            ("check", "indented under its project"),
        ] {
            assert_eq!(errors_in_english(&json!({written: 1})), [format!("config key {written:?} must be {advice}")]);
        }
        for harmless in ["workerPresets", "colour", "a", "databasePassword"] {
            assert_eq!(errors_in_english(&json!({harmless: 1})), [""; 0], "{harmless}");
        }
    }

    #[test]
    fn notify_url_is_one_more_destination_and_is_not_stored() {
        let url = "https://example.com/hunter2";
        let raw = json!({"notifyUrl": url, "notify": [{"kind": "ntfy", "urlEnv": "TOPIC"}]});
        assert_eq!(read(&raw).config.settings.notify[1..], [Destination::of_notify_url(url)]);
        assert!(!known_part(&raw).to_string().contains("hunter2"));
    }

    #[test]
    fn the_stored_config_tells_only_whether_a_project_has_a_preview() {
        for (command, has_one) in [("serve --key hunter2", true), (" ", false)] {
            let stored = known_part(&json!({"projects": {"site": {"path": std::env::temp_dir(), "preview": command}}}));
            assert!(!stored.to_string().contains("hunter2"));
            assert_eq!(read(&stored).config.settings.projects["site"].preview.is_some(), has_one);
        }
    }

    #[test]
    fn a_host_has_a_name_only_on_postgresql() {
        let url = "postgres://me@db/name";
        let host = |raw: Value| read(&raw).config.settings.host.0;
        assert_eq!(host(json!({"database": url})), machine_name());
        assert_eq!(host(json!({"database": url, "hostId": "one"})), "one");
        assert_eq!(
            (host(json!({"hostId": "one"})), read(&json!({"hostId": "one"})).warnings.len()),
            ("local".into(), 1)
        );
        for wrong in [
            json!({"database": "postgres://me:hunter2@db/name"}),
            json!({"database": url, "hostId": "a:b"}),
            json!({"database": url, "databasePasswordEnv": "hunter2!"}),
            json!({"database": url, "databasePasswordEnv": "PGPASSWORD", "databasePasswordFile": "/password"}),
        ] {
            assert!(matches!(&errors_in_english(&wrong)[..], [error] if !error.contains("hunter2")), "{wrong}");
        }
    }
}
