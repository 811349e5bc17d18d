//! Reading the operator's files, and writing them where a worker has been at work.

use std::fs;
use std::os::unix::fs::symlink;

use concierge_files::Directories;
use concierge_ports::outbound::gathering::FileLimits;
use concierge_ports::outbound::workspace::Workspace;
use concierge_ports::records::attachment::FileSource;

#[tokio::test]
async fn a_model_reads_only_inside_its_folder_and_the_operator_anywhere() {
    let home = tempfile::tempdir().unwrap();
    let at = |path: &str| home.path().join(path).display().to_string();
    fs::create_dir_all(at("desk/logs")).unwrap();
    for file in ["private", "desk/notes.md", "desk/logs/a.log", "desk/logs/.env"] {
        fs::write(at(file), "text").unwrap();
    }
    fs::write(at("desk/large"), "eleven long").unwrap();
    symlink(at("private"), at("desk/logs/link")).unwrap();
    symlink(at("desk"), at("shortcut")).unwrap();
    let read = async |source| {
        let limits = FileLimits { file_bytes: 10, total_bytes: 100, files: 9 };
        let found = Directories::new(home.path()).read_source(&source, limits).await.unwrap().files;
        let line = |(file, content): &(concierge_ports::records::result::ResultFile, Vec<u8>)| {
            let what = file.left_out.map_or(String::from_utf8_lossy(content).into(), |why| why.to_string());
            format!("{} {what}", file.path)
        };
        found.iter().map(line).collect::<Vec<_>>().join(", ")
    };
    let inside = |path: &str| FileSource::Inside { folder: at("shortcut"), path: path.into() };

    for path in ["notes.md", "./logs/../notes.md", &at("desk/notes.md"), &at("shortcut/notes.md")] {
        assert_eq!(read(inside(path)).await, "notes.md text");
    }
    for path in ["../private", "logs/link", &at("private")] {
        assert_eq!(read(inside(path)).await, format!("{path} outside"));
    }
    assert_eq!(read(inside("logs")).await, "logs/.env skipped, logs/a.log text, logs/link outside");
    assert_eq!(read(inside("large")).await, "large too_large");
    assert_eq!(read(FileSource::Given { path: at("desk/logs/link"), name: "mine".into() }).await, "mine text");
    let folder = read(FileSource::Given { path: at("desk/logs"), name: "old".into() }).await;
    assert_eq!(folder, "old/.env skipped, old/a.log text, old/link outside");
}

#[tokio::test]
async fn no_link_is_followed_and_nothing_of_the_workers_is_lost() {
    let state = tempfile::tempdir().unwrap();
    let (directories, ticket) = (Directories::new(state.path()), "t-1".into());
    let (outside, at) = (state.path().join("outside"), |path: &str| state.path().join("agent/t-1").join(path));
    let attach = async |name: &str| directories.attach(&ticket, name, b"theirs".into()).await;
    directories.prepare(&ticket, None).await.unwrap();
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("file"), "untouched").unwrap();

    symlink(&outside, at(".attached")).unwrap();
    attach("first").await.unwrap();
    symlink(&outside, at(".attached/folder")).unwrap();
    symlink(outside.join("file"), at(".attached/link")).unwrap();
    fs::hard_link(outside.join("file"), at(".attached/hard")).unwrap();
    fs::create_dir(at(".attached/in the way")).unwrap();
    fs::write(at(".attached/own"), "the worker's").unwrap();
    for name in ["first", "folder/file", "link", "hard", "in the way", "own", "own"] {
        attach(name).await.unwrap();
        assert_eq!(fs::read(at(".attached").join(name)).unwrap(), b"theirs");
    }
    attach("../escaped").await.unwrap_err();

    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(outside.join("file")).unwrap(), "untouched");
    assert_eq!(fs::read_to_string(at(".attached/own.~1~")).unwrap(), "the worker's");
    assert!(!at(".attached/own.~2~").exists() && !at(".attached/first.~1~").exists());
}
