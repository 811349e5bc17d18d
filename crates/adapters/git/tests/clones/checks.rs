//! How `setup` and `check` run, and what a check tree holds when they begin.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use concierge_ports::outbound::checks::{CheckPlace, Checks, SecretFinder, SharedFinder, Sighting};
use concierge_ports::outbound::clones::Clones;

use crate::submodules::nested;
use crate::{SECRET, Scene, Work};

impl Scene {
    async fn passes(&mut self, work: &Work, check: &str) -> bool {
        self.project.check = Some(check.into());
        self.check(work).await.output.succeeded()
    }
}

#[tokio::test]
async fn any_line_or_pipe_that_fails_fails_the_command() {
    let mut scene = Scene::plain();
    let work = scene.start("t-1").await;
    for script in [
        "false\ntrue",
        "false | tee log",
        "false; true",
        "false && echo never\ntrue",
        "! test -e a\ntrue",
        "for each in a nothing b; do\n  test -e $each\ndone",
        "test -e a &&\n  test -e nothing\ntrue\n",
        "yes | head -n 1",
        "set +e\nfalse\n# keep\n\nrc=$?\nexit $rc",
        "set +e +o pipefail\nfalse | cat\nexit ${PIPESTATUS[0]}",
        "false && true\necho ${PIPESTATUS[0]}",
        "echo 'never closed\ntrue",
    ] {
        assert!(!scene.passes(&work, script).await, "{script}");
        assert!(
            !scene.repositories.run_setup(scene.site(&work), script).await.unwrap().succeeded(),
            "as setup: {script}"
        );
    }
    scene.project.setup = Some("false\ntrue".into());
    assert!(scene.check(&work).await.has_setup_failed);
}

#[tokio::test]
async fn the_lines_of_a_block_are_one_script() {
    let mut scene = Scene::plain();
    let work = scene.start("t-1").await;
    for script in [
        "# It's a comment\nname=a\n\nmkdir -p in; cd in\ntest -e ../$name",
        "cat > note <<'END'\nfalse\nit's }\nEND\ngrep -q false note",
        "test -e \\\n  a\nif false; then\n  false\nfi\nhas() {\n  test -e $1\n}\nhas b",
        "echo 'one\nfalse' |\n  grep -c one",
        "false || true\n{ yes || true; } | head -n 1",
        "set +e\nsh -c 'exit 3'\ntest $? = 3",
        "set +e\nfalse | true\n  # Both\ntest \"$? ${PIPESTATUS[*]}\" = '1 1 0'",
        "cat > /dev/null\nexit 0\nfalse",
    ] {
        assert!(scene.passes(&work, script).await, "{script}");
    }
}

/// Creates files that one check leaves behind, and that no commit has.
const LITTER: &str = r#"mkdir -p out/deep locked; touch out/deep/built locked/file 'third party/lib/out'
    touch 'third party/lib/deep/out' unfilled/file; git init -q out/repository; git init -q vendor; git init -q src"#;
const LISTING: &str = r"find . -path ./.git -prune -o -print | sort";

fn littered() -> Scene {
    nested(
        "submodule update --init --recursive; echo out > ../ignore; printf 'out\\nlocked\\nvendor\\n' > .gitignore
        (cd third*/lib; git config core.excludesFile \"$PWD/../../../ignore\"
            git -C deep config core.excludesFile \"$PWD/../../../ignore\")
        mkdir src unfilled; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),unfilled; add src/main",
    )
}

#[tokio::test]
async fn a_check_starts_with_no_ignored_files_and_with_its_caches() {
    let mut scene = littered();
    let work = scene.start("t-1").await;
    scene.project.check = Some(format!("{LISTING}; {LITTER}; mkdir -p \"$GOCACHE\"; echo run >> \"$GOCACHE/runs\""));
    let first = scene.check(&work).await.output;
    assert!(first.succeeded(), "{first:?}");
    assert_eq!(scene.check(&work).await.output, first);
    assert!(scene.passes(&work, "test $(wc -l < \"$GOCACHE/runs\") = 2").await);
}

#[tokio::test]
async fn a_file_that_the_check_changes_in_a_submodule_is_noticed() {
    let mut scene = nested("submodule update --init --recursive");
    let work = scene.start("t-1").await;
    scene.project.setup = Some("echo patched >> 'third party/lib/lib.txt'".into());
    scene.project.check = Some("echo fixed >> 'third party/lib/deep/deep.txt'; echo fixed >> a".into());
    assert_eq!(scene.check(&work).await.rewritten, ["a", "third party/lib/deep/deep.txt"]);
}

#[tokio::test]
async fn only_the_files_of_keep_stay_also_in_a_submodule() {
    let mut scene = littered();
    scene.project.keep = ["out/deep", "third*/**/deep/out"].map(Into::into).into();
    let work = scene.start("t-1").await;
    assert!(scene.passes(&work, LITTER).await);
    scene.project.check = Some("find . -path ./.git -prune -o -path '*out*' -print | sort".into());
    let run = scene.check(&work).await;
    assert_eq!(run.output.stdout, "./out\n./out/deep\n./out/deep/built\n./third party/lib/deep/out\n");
    assert!(run.has_kept_files);
}

#[tokio::test]
async fn a_check_leaves_no_changed_file_to_the_next_whatever_it_tells_git() {
    let mut scene = littered();
    let work = scene.start("t-1").await;
    let files = "a src/main third*/lib/lib.txt";
    scene.project.check = Some(format!("cksum {files}"));
    let first = scene.check(&work).await.output;
    assert!(first.succeeded(), "{first:?}");
    for hiding in ["true", "git update-index --assume-unchanged", "git update-index --skip-worktree", "git add"] {
        // The file keeps its size, its inode and its time.
        let tamper = format!(
            "for file in {files}; do (
                cd \"$(dirname \"$file\")\"; name=$(basename \"$file\"); touch -r $name time
                printf X 1<> $name; touch -r time $name; {hiding} $name
            ); done"
        );
        assert!(scene.passes(&work, &tamper).await, "{hiding}");
        scene.project.check = Some(format!("cksum {files}"));
        assert_eq!(scene.check(&work).await.output, first, "{hiding}");
    }
}

#[tokio::test]
async fn a_check_gets_the_files_that_the_present_settings_write() {
    let mut scene = Scene::plain();
    let work = scene.start("t-1").await;
    for (setting, check) in [
        ("git config core.autocrlf false", "! grep"),
        ("git config core.autocrlf true", "grep"),
        ("git config core.autocrlf false", "! grep"),
        ("mkdir -p .git/info; echo 'a eol=crlf' > .git/info/attributes", "grep"),
    ] {
        scene.operator(setting);
        assert!(scene.passes(&work, &format!(r"{check} -q $'\r' a")).await, "{setting}");
    }
}

#[tokio::test]
async fn a_check_leaves_no_line_endings_to_the_next() {
    let mut scene = Scene::plain();
    scene.operator("echo '* text=auto' > .gitattributes; git add .gitattributes; mkdir in; add in/c");
    let work = scene.start("t-1").await;
    let convert = r"sed -i 's/$/\r/' a; echo '* eol=crlf' > in/.gitattributes; rm in/c";
    assert!(scene.passes(&work, convert).await);
    assert!(scene.passes(&work, r"test -f in/c; ! grep -q $'\r' a in/c").await);
}

#[tokio::test]
async fn a_folder_that_a_check_has_replaced_with_a_link_comes_back() {
    let mut scene = littered();
    let work = scene.start("t-1").await;
    assert!(scene.passes(&work, "mv src moved; ln -s moved src").await);
    assert!(scene.passes(&work, "test -f src/main; test ! -L src").await);
}

#[tokio::test]
async fn a_check_gets_the_files_that_its_own_attributes_write() {
    let mut scene = Scene::plain();
    let work = scene.start("t-1").await;
    for (attributes, check) in [("text eol=crlf", "grep"), ("!text", "! grep"), ("text=auto eol=crlf", "grep")] {
        work.sh(&format!("echo 'a {attributes}' > .gitattributes; git add .gitattributes; git commit -qm Attributes"));
        scene.admit(&work).await;
        for _ in 0..2 {
            assert!(scene.passes(&work, &format!(r"{check} -q $'\r' a")).await, "{attributes}");
        }
    }
}

struct Blanker;

impl SecretFinder for Blanker {
    fn find(&self, _: &str) -> Vec<Sighting> {
        Vec::new()
    }

    fn scrub(&self, text: &mut String) {
        *text = text.replace(SECRET, "[secret]");
    }

    fn scrubbed_part(&self, text: &str, part: Range<usize>) -> String {
        text.get(part).unwrap().replace(SECRET, "[secret]")
    }
}

#[tokio::test]
async fn the_log_of_a_running_check_has_its_whole_lines_without_secrets() {
    let mut scene = Scene::plain();
    let work = scene.start("t-1").await;
    let go = scene.folder.path().join("go");
    let wait = format!("for _ in $(seq 1200); do if test -e {}; then break; fi; sleep 0.05; done", go.display());
    scene.project.check = Some(format!(r"printf 'one {SECRET}\nsword-'; {wait}; echo fish"));
    let secrets: SharedFinder = Arc::new(Blanker);
    let commit = work.head();
    let log = async || {
        let log = scene.repositories.check_log(&work.ticket, &commit, 1_000).await.unwrap();
        log.map(|log| String::from_utf8(log.content).unwrap()).unwrap_or_default()
    };
    let watch = async {
        let mut so_far = String::new();
        while so_far.is_empty() {
            tokio::time::sleep(Duration::from_millis(20)).await;
            so_far = log().await;
        }
        std::fs::write(&go, "").unwrap();
        so_far
    };
    let (run, so_far) =
        tokio::join!(scene.repositories.check(scene.site(&work), &commit, CheckPlace::Tree, &secrets), watch);
    assert!(run.unwrap().output.succeeded());
    assert_eq!([so_far, log().await], ["one [secret]\n", "one [secret]\n[secret]\n"]);
}
