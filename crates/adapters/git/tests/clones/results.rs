//! A result's commits and diff, and the operator's files in it.

use concierge_ports::outbound::gathering::DiffLimits;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::result::{ChangedFile, Changes};
use concierge_workdir::copy_record;

use crate::*;

const ROOMY: DiffLimits = DiffLimits { bytes: 100_000, commits: 10, files: 10 };

/// The branch `work` has two commits, and `main` has moved on since they left it.
fn diverged() -> (Scene, [CommitId; 1], CommitId) {
    let scene = Scene::plain();
    scene.operator(
        r"git config diff.noprefix true; git config color.ui always; git config diff.external false
        git switch -qc work; git mv a '新 a'; printf '\0\1' > image; git add -A; git commit -qm 'Move a' -m 'With a body'
        seq 100 >> b; git commit -qam 'Count'; git switch -q main; add later",
    );
    let (base, commit) = (scene.operator("git rev-parse main"), scene.operator("git rev-parse work"));
    (scene, [base.into()], commit.into())
}

#[tokio::test]
async fn the_diff_is_the_works_own_and_applies_whatever_the_operators_settings() {
    let (scene, bases, commit) = diverged();
    let (changes, diff) = scene.repositories.history(&scene.project, &bases, &commit, ROOMY).await.unwrap();

    assert_eq!((&changes.from, changes.is_cut), (&scene.operator("git rev-parse main~").into(), false));
    let commits: Vec<_> = changes.commits.iter().map(|commit| [&commit.author, &commit.message]).collect();
    assert_eq!(commits, [["Test", "Move a\n\nWith a body"], ["Test", "Count"]]);
    assert_eq!(changes.commits[1].id, commit);
    let file = |path: &str, from: Option<&str>, added, removed| ChangedFile {
        path: path.into(),
        renamed_from: from.map(Into::into),
        added,
        removed,
        ..ChangedFile::default()
    };
    let files = [
        file("b", None, Some(100), Some(0)),
        file("image", None, None, None),
        file("新 a", Some("a"), Some(0), Some(0)),
    ];
    assert_eq!(changes.files, files);
    fs::write(scene.folder.path().join("patch"), diff).unwrap();
    assert_eq!(scene.operator("git apply --exclude=image ../patch; tail -qn 1 b '新 a'"), "100\na");
}

#[tokio::test]
async fn a_long_diff_ends_with_a_whole_line_and_the_totals_stay() {
    let (scene, bases, commit) = diverged();
    let (_, whole) = scene.repositories.history(&scene.project, &bases, &commit, ROOMY).await.unwrap();
    let limits = DiffLimits { bytes: 201, commits: 1, files: 1 };
    let (changes, diff) = scene.repositories.history(&scene.project, &bases, &commit, limits).await.unwrap();

    assert!(changes.is_cut && (195..=201).contains(&diff.len()) && diff.ends_with(b"\n") && whole.starts_with(&diff));
    assert_eq!((changes.commits.len(), changes.commits_total, changes.files.len(), changes.files_total), (1, 2, 1, 3));
    assert_eq!(changes.commits[0].id, commit);
    let exact = DiffLimits { bytes: whole.len() as u64, ..ROOMY };
    assert!(!scene.repositories.history(&scene.project, &bases, &commit, exact).await.unwrap().0.is_cut);
    for absent in ["--output=x", &"1".repeat(40)] {
        let refused = scene.repositories.history(&scene.project, &bases, &absent.into(), ROOMY).await;
        assert!(matches!(refused, Err(RepositoryError::Unusable(_))), "{refused:?}");
    }
}

#[tokio::test]
async fn both_sides_of_a_changed_picture_can_be_read() {
    let scene = Scene::plain();
    scene.operator(
        r"printf '\0old' > logo.PNG; git add -A; git commit -qm Draw
        git mv a c; printf '\0new' > logo.PNG; git add -A; git commit -qm Redraw",
    );
    let [from, to] = ["HEAD~", "HEAD"].map(|name| CommitId::from(scene.operator(&format!("git rev-parse {name}"))));
    let (changes, _) = scene.repositories.diff_between(&scene.project, &from, &to, ROOMY).await.unwrap();
    assert_eq!(paths(&changes), ["c", "logo.PNG"]);
    let picture = &changes.files[1];
    for (object, content) in [(&picture.old_picture, b"\0old"), (&picture.new_picture, b"\0new")] {
        let read = |most| scene.repositories.file_content(&scene.project, object.as_deref().unwrap(), most);
        assert_eq!(read(4).await.unwrap(), Some(content.to_vec()));
        assert_eq!(read(3).await.unwrap(), None);
    }
    assert!(scene.repositories.file_content(&scene.project, "HEAD:c", 9).await.is_err());
}

fn paths(changes: &Changes) -> Vec<&str> {
    changes.files.iter().map(|file| file.path.as_str()).collect()
}

#[tokio::test]
async fn the_diff_leaves_out_every_result_that_the_work_builds_on() {
    let scene = Scene::plain();
    scene.operator(
        "git switch -qc one; add one; git switch -qc two main; add two; git switch -qc work one; add own
        git merge -q --no-edit two; git switch -q main; git merge -q --squash one; add later
        git switch -qc caught-up work~; git merge -q --no-edit main",
    );
    let commit = |name: &str| CommitId::from(scene.operator(&format!("git rev-parse {name}")));
    let bases = [commit("main"), commit("one"), commit("two"), "1".repeat(40).into()];
    for (name, commits) in [("work~", 1), ("work", 2), ("caught-up", 2)] {
        let (changes, _) = scene.repositories.history(&scene.project, &bases, &commit(name), ROOMY).await.unwrap();
        assert_eq!((paths(&changes), changes.commits_total), (vec!["own"], commits), "{name}");
    }
    let refused = scene.repositories.history(&scene.project, &bases[3..], &commit("work"), ROOMY).await;
    assert!(matches!(refused, Err(RepositoryError::Unusable(_))), "{refused:?}");
}

#[tokio::test]
async fn two_commits_are_compared_by_their_files_alone() {
    let (scene, [from], to) = diverged();
    let (changes, diff) = scene.repositories.diff_between(&scene.project, &from, &to, ROOMY).await.unwrap();
    assert_eq!((&changes.from, paths(&changes)), (&from, vec!["b", "image", "later", "新 a"]));
    assert!(String::from_utf8_lossy(&diff).contains("\n-later\n"));
}

#[tokio::test]
async fn a_file_of_copy_is_recorded_with_the_id_of_its_content() {
    let mut scene = Scene::new("first", "cd first; echo .env > .gitignore; add c; echo KEY=1 > .env");
    scene.project.copy = vec![".env".into()];
    let work = scene.start("t-1").await;
    let object = scene.operator("git hash-object .env");
    assert_eq!(copy_record::read(&work.directory), [(".env".into(), object)].into());
}

#[tokio::test]
async fn commits_that_only_the_clone_has_are_named_until_they_are_saved() {
    let scene = Scene::new("first", "cd first; echo vendor > .gitignore; add c");
    let work = scene.result("t-1", "git branch start; add new; git branch same; git clone -q . vendor/copy").await;
    let named = async || scene.repositories.unsaved_work(scene.site(&work)).await.unwrap();
    assert_eq!(named().await, None);
    work.sh("git checkout -qb my/idea; add idea; git checkout -q -; git pack-refs --all; cd vendor/copy; add patch");
    assert_eq!(named().await.unwrap(), "the branch my/idea");
    scene.operator("git fetch -q ../st*/agent/t-1 my/idea:idea");
    assert_eq!(named().await.unwrap(), "the repository vendor/copy");
}
