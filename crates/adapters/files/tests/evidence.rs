//! Reading a worker's files in a real directory.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic too")]

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use concierge_files::Directories;
use concierge_ports::outbound::gathering::{FileLimits, FoundFiles};
use concierge_ports::outbound::workspace::Workspace;
use concierge_workdir::{copy_record, layout};
use tempfile::TempDir;

const ROOMY: FileLimits = FileLimits { file_bytes: 1_000, total_bytes: 10_000, files: 100 };

struct Scene(TempDir);

impl Scene {
    /// The script runs in the Ticket's directory. Two folders up is `private/key`.
    fn new(script: &str) -> Self {
        let state = tempfile::tempdir().unwrap();
        let script = format!("mkdir -p agent/t private; printf PRIVATE > private/key; cd agent/t; {script}");
        assert!(Command::new("sh").args(["-ec", &script]).current_dir(&state).status().unwrap().success());
        Self(state)
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join("agent/t").join(path)
    }

    async fn found(&self, names: &[&str], limits: FileLimits) -> FoundFiles {
        let names: Vec<_> = names.iter().map(ToString::to_string).collect();
        Directories::new(self.0.path()).read_files(&"t".into(), &names, limits).await.unwrap()
    }

    /// Reads the files, and lists each as `path=content` or `path:why`.
    async fn read(&self, names: &[&str], limits: FileLimits) -> String {
        let lines = self.found(names, limits).await.files.into_iter().map(|(file, content)| match file.left_out {
            Some(why) => format!("{}:{why}{}", file.path, String::from_utf8_lossy(&content)),
            None => format!("{}={}", file.path, String::from_utf8_lossy(&content)),
        });
        lines.collect::<Vec<_>>().join(" ")
    }
}

#[tokio::test]
async fn named_files_come_first_and_folders_level_by_level() {
    let scene = Scene::new(
        "mkdir -p out/deep out/node_modules out/.git .notes; printf z > z; printf b > out/b; printf a > out/deep/a
        printf m > out/node_modules/m; printf e > out/.env; printf n > .notes/n; : > out/空",
    );
    let absolute = scene.at("out/../z").display().to_string();
    assert_eq!(
        scene.read(&["out", &absolute, "z", ".notes", "gone", "z/in"], ROOMY).await,
        "z=z gone:missing z/in:missing out/.env:skipped out/.git:skipped out/b=b out/node_modules:skipped out/空= \
         .notes/n=n out/deep/a=a"
    );
    assert_eq!(
        scene.read(&[".", "out/.env"], ROOMY).await.split(' ').take(3).collect::<Vec<_>>(),
        ["out/.env=e", ".notes:skipped", "z=z"]
    );
    fs::remove_dir_all(scene.at("")).unwrap();
    assert_eq!(scene.read(&["z"], ROOMY).await, "z:missing");
}

#[tokio::test]
async fn only_regular_files_inside_the_directory_are_read() {
    let scene = Scene::new(
        r#"printf own > own; mkdir all; cd all; ln -s ../own inner; ln -s "$PWD/../own" absolute; mkfifo pipe
        ln -s ../../../private/key key; ln -s ../../../private up; ln -s /dev/zero zero; ln -s . circle; ln -s self self"#,
    );
    let _socket = UnixListener::bind(scene.at("all/socket")).unwrap();
    let whole = "all/absolute=own all/circle:not_a_file all/inner=own all/key:outside all/pipe:not_a_file \
        all/self:unreadable all/socket:not_a_file all/up:outside all/zero:outside";
    assert_eq!(scene.read(&["all"], ROOMY).await, whole);
    assert_eq!(
        scene
            .read(&["all/key", "all/up", "all/up/key", "../../private/key", "/dev/zero", "all/pipe", ".."], ROOMY)
            .await,
        "all/key:outside all/up:outside all/up/key:outside ../../private/key:outside /dev/zero:outside \
         all/pipe:not_a_file ..:outside"
    );
}

#[tokio::test]
async fn a_directory_that_has_become_a_link_is_not_entered() {
    let scene = Scene::new("cd ..; rmdir t; ln -s ../private t");
    assert!(Directories::new(scene.0.path()).read_files(&"t".into(), &["key".into()], ROOMY).await.is_err());
}

#[tokio::test]
async fn what_is_swapped_in_meanwhile_is_not_read_either() {
    let scene = Scene::new("mkdir out; printf own > out/key; printf own > file; mkfifo pipe");
    symlink(scene.0.path().join("private"), scene.at("folder-link")).unwrap();
    symlink("../../private/key", scene.at("file-link")).unwrap();
    let (is_over, directory) = (Arc::new(AtomicBool::new(false)), scene.at(""));
    let swapper = std::thread::spawn({
        let is_over = is_over.clone();
        move || {
            while !is_over.load(Ordering::Relaxed) {
                // Each pair changes places, and then changes back.
                for (one, other) in
                    [("out", "folder-link"), ("file", "file-link"), ("file", "pipe")].iter().flat_map(|pair| [pair; 2])
                {
                    for (from, to) in [(one, &"aside"), (other, one), (&"aside", other)] {
                        fs::rename(directory.join(from), directory.join(to)).unwrap();
                    }
                }
            }
        }
    });
    let (mut read, mut refused) = (0, 0);
    while read < 1_000 || refused < 1_000 {
        for (file, content) in scene.found(&["file", "out/key", "out"], ROOMY).await.files {
            assert_eq!(content, if file.left_out.is_none() { &b"own"[..] } else { b"" }, "{file:?}");
            *if file.left_out.is_none() { &mut read } else { &mut refused } += 1;
        }
    }
    is_over.store(true, Ordering::Relaxed);
    swapper.join().unwrap();
}

#[tokio::test]
async fn a_file_beyond_a_limit_keeps_its_name_and_size() {
    let scene = Scene::new("printf 1234 > a; printf 12345 > b; printf 1234 > c; printf 12 > d; : > e");
    let limits = FileLimits { file_bytes: 4, total_bytes: 6, files: 4 };
    assert_eq!(scene.read(&["."], limits).await, "a=1234 b:too_large c:no_room d=12");
    let found = scene.found(&["."], limits).await;
    assert_eq!((found.files[1].0.bytes, found.has_more), (Some(5), true));
    assert!(!scene.found(&["."], FileLimits { files: 5, ..limits }).await.has_more);
}

#[tokio::test]
async fn a_file_of_copy_is_no_evidence_under_any_name() {
    let scene = Scene::new("echo KEY=1 > .env; cp .env notes; ln -s .env link; echo MORE=2 >> .env; printf a > a");
    let annex = layout::annex(&scene.0.path().join("agent/t"));
    fs::create_dir_all(&annex).unwrap();
    // This is what `echo KEY=1 | git hash-object --stdin` prints.
    let object = "ea3edc85c7fdbbe7eac53532a7199bd72e90e4b8";
    copy_record::write(&annex, &[(".env".into(), object.into())].into()).unwrap();
    assert_eq!(scene.read(&[".env", "notes", "link", "a"], ROOMY).await, ".env:secret notes:secret link:secret a=a");
}

#[tokio::test]
async fn a_kind_goes_by_the_content() {
    let scene = Scene::new(
        r"printf '\211PNG\r\n\032\n\0\0' > a.txt; printf 'BMW sales' > b; printf 'caf\351' > c; printf 'x\0y' > d
        printf '%%PDF-1.4' > e; printf '<html>' > f",
    );
    let kinds: Vec<_> =
        scene.found(&["."], ROOMY).await.files.into_iter().map(|(file, _)| file.kind.unwrap()).collect();
    assert_eq!(
        kinds,
        ["image/png", "text/plain", "text/plain", "application/octet-stream", "application/pdf", "text/plain"]
    );
}

#[tokio::test]
async fn a_copy_on_show_stays_in_its_folder() {
    let scene = Scene::new("");
    let (directories, ticket) = (Directories::new(scene.0.path()), "t".into());
    let path = directories.write_preview(&ticket, "files/.git/config", b"x").await.unwrap();
    assert_eq!(PathBuf::from(&path), scene.0.path().join("shown/t/files/dot-git/config"));
    assert_eq!(fs::read(path).unwrap(), b"x");
    assert!(directories.write_preview(&ticket, "files/../../../private/key", b"x").await.is_err());
}
