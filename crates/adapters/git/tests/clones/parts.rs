//! Taking a result's change apart for its proof, and checking the parts.

use concierge_ports::outbound::checks::{Edit, OwnChange};

use super::*;

fn names(paths: &[&str]) -> Vec<String> {
    paths.iter().map(ToString::to_string).collect()
}

impl Scene {
    async fn own_change(&self, work: &Work) -> OwnChange {
        self.admit(work).await;
        self.repositories.own_change(self.site(work), &work.head()).await.unwrap()
    }

    async fn mixed(&self, work: &Work, commit: &CommitId, source: &CommitId, paths: &[&str]) -> CommitId {
        self.repositories.with_files_of(self.site(work), commit, source, &names(paths)).await.unwrap()
    }

    /// Returns what the check prints on that commit.
    async fn printed_on(&self, work: &Work, commit: &CommitId) -> String {
        let secrets: SharedFinder = Arc::new(OneSecret);
        let run = self.repositories.check(self.site(work), commit, CheckPlace::Tree, &secrets).await.unwrap();
        assert!(run.output.succeeded(), "{run:?}");
        run.output.stdout.trim().into()
    }

    pub fn files_of(&self, commit: &str) -> String {
        self.operator(&format!("git ls-tree -r -z --name-only {commit}")).replace('\0', "|")
    }
}

#[tokio::test]
async fn files_of_any_name_and_type_are_taken_from_another_commit() {
    let scene = Scene::new("first", "cd first; add tests");
    let work = scene.start("t-1").await;
    work.sh(r#"git mv a c; echo more >> b; rm tests; mkdir tests; touch "$(printf 'tests/x\n"é')"; add ':(top)*'"#);
    let OwnChange { start, files } = scene.own_change(&work).await;
    let odd = "tests/x\n\"é";
    let expected = [
        (":(top)*", Edit::Added),
        ("a", Edit::Deleted),
        ("b", Edit::Modified),
        ("c", Edit::Added),
        ("tests", Edit::Deleted),
        (odd, Edit::Added),
    ];
    assert_eq!(files, expected.map(|(path, edit)| (path.to_owned(), edit)));
    assert_eq!(start.as_str(), scene.operator("git rev-parse main"));

    let head = work.head();
    let tests = [":(top)*", "tests", odd];
    let new_tests = scene.mixed(&work, &start, &head, &tests).await;
    assert_eq!(scene.files_of(&new_tests), format!(":(top)*|a|b|{odd}|"));
    assert_eq!(scene.files_of(&scene.mixed(&work, &head, &start, &tests).await), "b|c|tests|");
    assert_eq!(scene.files_of(&scene.mixed(&work, &start, &head, &[odd]).await), format!("a|b|{odd}|"));
    scene.operator("git config user.name Another");
    assert_eq!(scene.mixed(&work, &start, &head, &tests).await, new_tests);
    assert_eq!(
        scene.operator(&format!("git show {new_tests}:b; git status --short; git for-each-ref --contains {new_tests}")),
        "b"
    );
}

#[tokio::test]
async fn a_change_on_top_of_two_results_begins_from_the_files_of_both() {
    let scene = Scene::plain();
    let first = scene.result("t-1", "add c").await;
    let second = scene.result("t-2", "add d").await;
    let builds_on = vec![first.collected(), second.collected()];
    let checkout = Checkout { beside: vec![second.collected()], builds_on, ..from(first.collected()) };
    let work = scene.try_start("t-3", checkout).await.unwrap();
    work.sh("git merge -q --no-edit concierge/t-2; add e");
    let OwnChange { start, files } = scene.own_change(&work).await;
    assert_eq!(files, [("e".to_owned(), Edit::Added)]);
    assert_eq!(scene.files_of(&start), "a|b|c|d|");
}

#[tokio::test]
async fn only_small_regular_files_have_a_text() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh(r#"ln -s a link; mkdir in; seq 300000 > large; : > empty; cp b copy
        printf 'one\n\ntwo' > "$(printf 'in/x\ny')"; add c"#);
    scene.admit(&work).await;
    let paths = names(&["b", "link", "in", "large", "missing", "empty", "in/x\ny", "copy", "a"]);
    let texts = scene.repositories.read_texts(scene.site(&work), &work.head(), &paths).await.unwrap();
    assert_eq!(texts, ["b\n", "", "", "", "", "", "one\n\ntwo", "b\n", "a\n"]);
}

#[tokio::test]
async fn a_part_is_built_afresh_and_leaves_the_log_of_the_whole() {
    let mut scene = Scene::plain();
    scene.project.keep = vec!["built".into()];
    // Like Python, this builds again only if the source has another size, or another time in seconds.
    let stamp = "$(stat -c %s-%Y a 2> /dev/null || stat -f %z-%m a)";
    scene.project.check = Some(format!("mkdir -p built; to=built/{stamp}; test -e $to || cp a $to; cat $to"));
    let work = scene.start("t-1").await;
    work.sh("echo z > a; add c");
    let start = scene.own_change(&work).await.start;
    let head = work.head();
    assert_eq!(scene.printed_on(&work, &head).await, "z");
    assert_eq!(scene.printed_on(&work, &scene.mixed(&work, &start, &head, &["c"]).await).await, "a");

    scene.project.check = Some("echo another".into());
    assert_eq!(scene.printed_on(&work, &scene.mixed(&work, &head, &start, &[]).await).await, "another");
    assert_eq!(scene.repositories.check_log(&work.ticket, &head, 100).await.unwrap().unwrap().content, b"z\n");
}

#[tokio::test]
async fn a_part_has_its_files_outside_a_sparse_checkout_of_a_partial_clone() {
    let mut scene = Scene::new(
        "mine",
        r#"cd first; mkdir in out; add in/x; add out/y; git config uploadpack.allowFilter true; cd ..
        git clone -q --filter=blob:none --sparse "file://$PWD/first" mine; git -C mine sparse-checkout set in"#,
    );
    scene.project.check = Some("cat in/x out/*".into());
    let mut work = scene.start("t-1").await;
    work.sh("echo new > in/x; mkdir out; echo test > out/test; git add --sparse -A; git commit -qm Work");
    work.claim = Some(work.head());
    let start = scene.own_change(&work).await.start;
    let part = scene.mixed(&work, &start, &work.head(), &["out/test"]).await;
    assert_eq!(scene.printed_on(&work, &part).await, "in/x\ntest\nout/y");
}

#[tokio::test]
async fn a_part_has_the_content_of_its_large_files() {
    let mut scene = large_files::scene();
    scene.project.check = Some("cat *.bin".into());
    let work = scene.start("t-1").await;
    work.sh("echo changed > big.bin; add test.bin");
    let start = scene.own_change(&work).await.start;
    let part = scene.mixed(&work, &start, &work.head(), &["test.bin"]).await;
    assert_eq!(scene.printed_on(&work, &part).await, "big.bin\ntest.bin");
}
