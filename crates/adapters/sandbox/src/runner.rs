//! The Harness's runner on each platform, and the options that we add to it.

use std::path::{Path, PathBuf};

use concierge_ports::outbound::sandbox::{Mechanism, Sandbox};

use crate::files::steps::{self, Step};
use crate::files::view::View;
use crate::network::rules::Endpoint;

/// For each mechanism, an option that only its runner has. A custom `runnerCommand` takes the options of bubblewrap.
const MARKERS: [(&str, Mechanism); 4] = [
    ("--ro-bind", Mechanism::Namespaces),
    ("--ro", Mechanism::Landlock),
    ("--workspace", Mechanism::ToolChecks),
    ("-p", Mechanism::Seatbelt),
];

/// Returns the mechanism, and where the runner's own options begin.
pub fn identify(runner: &[String]) -> Result<(Mechanism, usize), String> {
    let found = MARKERS.iter().find_map(|(mark, it)| Some((*it, runner.iter().position(|option| option == mark)?)));
    found.ok_or_else(|| match runner.first() {
        Some(program) => format!("this version of dsh-concierge cannot isolate commands that run through {program}"),
        None => "the Harness has no sandbox on this machine".into(),
    })
}

pub fn extend(mut runner: Vec<String>, sandbox: &Sandbox, view: &View, steps: &[Step]) -> Result<Vec<String>, String> {
    let (mechanism, start) = identify(&runner)?;
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let home = sandbox.home.as_str();
    match mechanism {
        Mechanism::Namespaces => {
            let workspace = runner.iter().rposition(|option| option == "--bind");
            let mut added: Vec<String> = ["--cap-drop", "ALL", "--unshare-ipc"].map(Into::into).into();
            if workspace.is_some() {
                // The runner mounts an empty folder over `/tmp`, so what the view shows there is bound again.
                let shown = steps.iter().filter(|step| matches!(step, Step::Show(_) | Step::Replace(..)));
                for path in shown.map(Step::path).filter(|path| path.starts_with("/tmp")) {
                    added.extend(["--ro-bind-try".into(), text(path), text(path)]);
                }
                added.extend(["--bind", home, home].map(Into::into));
            }
            let place = workspace.unwrap_or(runner.len());
            runner.splice(place..place, added);
        }
        Mechanism::Landlock => {
            let is_writing = runner.iter().filter(|option| *option == "--rw").count() > 1;
            let readable = steps::readable(view).into_iter().chain(["/dev", "/proc", "/sys"].map(Into::into));
            let readable = readable.chain(git_files_above(Path::new(&sandbox.directory)));
            let mut options: Vec<_> = readable.flat_map(|path| ["--ro".into(), text(&path)]).collect();
            options.extend(["--rw", home].map(String::from).into_iter().filter(|_| is_writing));
            runner.splice(start..(start + 2).min(runner.len()), options);
        }
        Mechanism::Seatbelt => {
            let profile = profile(&mut runner, start)?;
            *profile += &seatbelt(sandbox, view, profile.contains("(subpath "));
        }
        Mechanism::ToolChecks => {}
    }
    Ok(runner)
}

/// Lists the `.git` files of linked worktrees above the directory. They hold only a path, and a search tool fails if it
/// sees one that it may not read.
fn git_files_above(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let candidates = directory.ancestors().skip(1).map(|folder| folder.join(".git"));
    candidates.filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_file()))
}

/// Makes one more file readable for a command that only reads.
pub fn show(runner: &mut Vec<String>, steps: &mut Vec<Step>, file: PathBuf) -> Result<(), String> {
    let written = file.to_string_lossy().into_owned();
    match identify(runner)? {
        (Mechanism::Namespaces, _) => steps.push(Step::Show(file)),
        (Mechanism::Landlock, _) => runner.extend(["--ro".into(), written]),
        (Mechanism::Seatbelt, start) => {
            *profile(runner, start)? += &format!(" (allow file-read-data (literal {}))", quoted(&written))
        }
        (Mechanism::ToolChecks, _) => {}
    }
    Ok(())
}

fn profile(runner: &mut [String], start: usize) -> Result<&mut String, &'static str> {
    runner.get_mut(start + 1).ok_or("the Harness's runner has no profile")
}

fn quoted(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', r"\\").replace('"', "\\\""))
}

/// Returns the rules to append to macOS's Seatbelt profile. The last matching rule decides there, so the view's order
/// can be kept.
fn seatbelt(sandbox: &Sandbox, view: &View, is_writing: bool) -> String {
    let mut rules = Vec::new();
    for (path, access) in &view.rules {
        // macOS gives a sandbox no private temporary folder, so the shared ones stay readable for compilers.
        let is_temporary = path == Path::new("/private/tmp") || path.starts_with("/private/var/folders");
        let verb = if access.is_readable() || (is_temporary && !view.is_sealed(path)) { "allow" } else { "deny" };
        rules.push(format!("({verb} file-read-data (subpath {}))", quoted(&path.to_string_lossy())));
    }
    rules.push(r#"(allow file-read-data (literal "/") (subpath "/dev"))"#.into());
    rules.extend(is_writing.then(|| format!("(allow file-write* (subpath {}))", quoted(&sandbox.home))));
    rules.push(
        r#"(deny appleevent-send) (deny lsopen) (deny mach-lookup (global-name "com.apple.SecurityServer"))"#.into(),
    );
    rules.push(r#"(deny network-outbound) (allow network-outbound (remote ip "localhost:*"))"#.into());
    for socket in sandbox.sockets.iter().chain([&sandbox.directory, &sandbox.home]) {
        rules.push(format!("(allow network-outbound (subpath {}))", quoted(socket)));
    }
    for Endpoint { port, .. } in
        sandbox.network.closed.iter().filter_map(|it| Endpoint::parse(it)).filter(Endpoint::is_local)
    {
        rules.push(format!(r#"(deny network-outbound (remote ip "localhost:{port}"))"#));
    }
    format!(" {}", rules.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::view::Access;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn a_runner_that_we_do_not_know_is_refused() {
        let refusal = extend(words("jail --strict"), &Sandbox::default(), &View::default(), &[]).unwrap_err();
        assert!(refusal.ends_with("run through jail"), "{refusal}");
    }

    #[test]
    fn the_home_is_writable_only_where_the_directory_is() {
        let sandbox = Sandbox { home: "/h".into(), ..Sandbox::default() };
        let extended = |line| extend(words(line), &sandbox, &View::default(), &[]).unwrap().join(" ");
        assert_eq!(extended("bwrap --ro-bind / /"), "bwrap --ro-bind / / --cap-drop ALL --unshare-ipc");
        assert!(extended("bwrap --ro-bind / / --bind /w /w").ends_with("--bind /h /h --bind /w /w"));
        assert_eq!(extended("run --ro / --rw /dev/null"), "run --ro /dev --ro /proc --ro /sys --rw /dev/null");
    }

    #[test]
    fn a_name_stays_text_in_the_profile_of_macos() {
        let rules = [("/".into(), Access::Read), ("/a\") (allow default".into(), Access::Secret)].into();
        let mut sandbox = Sandbox::default();
        sandbox.network.closed = vec!["localhost:3080".into()];
        let profile = seatbelt(&sandbox, &View { rules, ..View::default() }, false);
        assert!(profile.contains(r#"(deny file-read-data (subpath "/a\") (allow default"))"#), "{profile}");
        assert!(profile.ends_with(r#"(deny network-outbound (remote ip "localhost:3080"))"#), "{profile}");
    }
}
