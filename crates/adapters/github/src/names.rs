//! The names that GitHub allows.

/// Whether it can be a login, or one half of a repository's name.
pub fn is_name(name: &str) -> bool {
    (1..=100).contains(&name.len())
        && !matches!(name, "." | "..")
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

pub fn is_repository(name: &str) -> bool {
    name.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}
