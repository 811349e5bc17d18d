//! Signing a worker's commits, and the commits that land.

use concierge_ports::outbound::landings::{Advance, Combined, Landings};
use concierge_ports::records::landing::LandAs;

use super::*;

const SIGN: &str = "git config commit.gpgSign true";
const REQUIRE: &str = "git config merge.verifySignatures true";
/// Gives the operator the address under which the workers of these tests commit.
const ADDRESS: &str = "git config user.email test@localhost";
const SIGNATURES: &str = "git cat-file commit main | grep -c '^gpgsig' || :";

/// The operator has an SSH key with that passphrase, and does not sign with it yet.
fn with_ssh_key(passphrase: &str) -> Scene {
    let script = format!(
        r#"ssh-keygen -q -t ed25519 -a 1 -N '{passphrase}' -f key; echo "me $(cat key.pub)" > signers; cd first
        git config gpg.format ssh; git config user.signingKey "$PWD/../key"
        git config gpg.ssh.allowedSignersFile "$PWD/../signers""#
    );
    Scene::new("first", &script)
}

/// The operator signs with a script that stands for GnuPG.
fn with_program(format: &str, name: &str, body: &str) -> Scene {
    let script = format!(
        "cat > {name} <<'END'\n#!/bin/sh\n{body}\nEND\nchmod +x {name}; cd first; {SIGN}
        git config gpg.format {format}; git config gpg.{format}.program \"$PWD/../{name}\""
    );
    Scene::new("first", &script)
}

#[tokio::test]
async fn each_commit_that_the_base_gains_is_signed() {
    let merges = "seq 9 > list; echo last >> list; git commit -qam Last";
    for (land_as, theirs, expected) in [
        (LandAs::Squash, ":", "G The title"),
        (LandAs::Merge, ":", "G Merge concierge/t-1"),
        (LandAs::Rebase, ":", "G d\nG c"),
        (LandAs::Rebase, merges, "G d\nG c"),
    ] {
        let mut scene = with_ssh_key("");
        scene.project.land_as = land_as;
        scene.operator("seq 9 > list; add e");
        let work = scene.result("t-1", "{ echo first; seq 9; } > list; add c; add d").await;
        let before = scene.operator(&format!("{theirs}; {SIGN}; {REQUIRE}; git rev-parse HEAD"));
        assert_eq!(scene.land(&work).await, Advance::Done);
        assert_eq!(scene.operator(&format!("git log --first-parent --format='%G? %s' {before}..")), expected);
        if land_as == LandAs::Rebase {
            let authors = "git log -2 --format='%an %ae %ad %B'";
            assert_eq!(scene.operator(authors), work.sh(authors));
        }
    }
}

#[tokio::test]
async fn a_locked_key_lands_unsigned_unless_signatures_are_required() {
    let scene = with_ssh_key("locked");
    let work = scene.result("t-1", "add c").await;
    let sides = scene.sides(&work).await;
    for (script, words) in [(REQUIRE, "commit.gpgSign is not set"), (SIGN, "cannot sign one without a prompt")] {
        scene.operator(script);
        let outcome = scene.repositories.combine(scene.site(&work), &sides, "t-1", "The title").await;
        assert!(
            matches!(&outcome, Err(RepositoryError::Unusable(why)) if why.english().contains(words)),
            "{outcome:?}"
        );
    }
    scene.operator("git config merge.verifySignatures false");
    assert_eq!(scene.land(&work).await, Advance::Done);
    assert_eq!(scene.operator(SIGNATURES), "0");
}

#[tokio::test]
async fn gnupg_is_told_to_start_no_pinentry() {
    let body = r#"case "$*" in *'--pinentry-mode error'*) cat > /dev/null ;; *) exit 1 ;; esac
        printf '\n[GNUPG:] SIG_CREATED D\n' >&2; echo Signature"#;
    for (format, name) in [("openpgp", "my-gpg"), ("x509", "gpgsm")] {
        let scene = with_program(format, name, body);
        assert_eq!(scene.land(&scene.result("t-1", "add c").await).await, Advance::Done);
        assert_eq!(scene.operator(SIGNATURES), "1", "{format}");
    }
}

#[tokio::test]
async fn a_signing_program_that_hangs_is_ended() {
    let scene = with_program("openpgp", "my-gpg", "echo $$ > ../signer; exec sleep 600");
    let work = scene.result("t-1", "add c").await;
    let site = CloneSite { limit: Duration::from_secs(2), ..scene.site(&work) };
    let combined = scene.repositories.combine(site, &scene.sides(&work).await, "t-1", "The title").await;
    assert!(matches!(combined, Ok(Combined::Commit(_))), "{combined:?}");
    // A process that has ended is listed as a zombie until it is reaped.
    let is_running = "ps -o stat= -p $(cat ../signer) | grep -qv Z";
    scene.operator(&format!(
        "test -s ../signer; for _ in $(seq 200); do {is_running} || exit 0; sleep 0.05; done; false"
    ));
}

#[tokio::test]
async fn a_worker_can_merge_its_base_where_the_operator_verifies_signatures() {
    let scene = Scene::new("first", &format!("cd first; {REQUIRE}"));
    let work = scene.start("t-1").await;
    scene.operator("add theirs");
    assert_eq!(work.sh("add c; git pull -q --no-rebase --no-edit origin main; cat theirs"), "theirs");
}

impl Scene {
    async fn sign(&self, work: &Work, kept: &[CommitId]) -> Option<CommitId> {
        self.admit(work).await;
        self.repositories.sign_commits(self.site(work), &work.head(), kept).await.unwrap()
    }

    async fn is_signed_copy(&self, work: &Work, commit: &CommitId) -> bool {
        self.repositories.is_signed_copy(self.site(work), commit, &work.head()).await.unwrap()
    }
}

#[tokio::test]
async fn a_workers_commits_are_signed_once_and_keep_all_else() {
    let scene = with_ssh_key("");
    let work = scene.start("t-1").await;
    work.sh(
        "git switch -qc side; add c; git switch -q -; add d; git merge -q --no-edit side
        git commit -q --allow-empty --author '作者 <else@localhost>' --date '2001-02-03 04:05 +0800' -m Last -m gpgsig",
    );
    let unsigned = work.head();
    let log = "git log --graph --format='%T %an %ae %ad %B'";
    let before = work.sh(log);
    scene.operator(&format!("{SIGN}; {ADDRESS}"));
    // The lock is what a killed attempt leaves behind.
    work.sh("echo unsaved > a; touch .git/refs/heads/concierge/t-1.lock");

    assert_eq!(scene.sign(&work, &[]).await, Some(work.head()));
    assert_eq!(scene.operator(&format!("git log --format=%G? main..{}", work.head())), "G\nG\nG\nG");
    assert_eq!(work.sh(log), before);
    assert_eq!(work.sh("git fsck --no-dangling; git status --short; cat a"), "M a\nunsaved");
    assert!(scene.is_signed_copy(&work, &unsigned).await);
    assert_eq!(scene.sign(&work, &[]).await, None);

    let signed = work.head();
    work.sh("git commit -qam More");
    scene.sign(&work, &[]).await.unwrap();
    assert_eq!(work.sh("git rev-parse HEAD~"), signed.as_str());
    assert!(!scene.is_signed_copy(&work, &unsigned).await, "its files differ");
    let signed = work.head();
    work.sh("git commit -q --amend -m Reworded");
    assert!(!scene.is_signed_copy(&work, &signed).await, "the worker has made it");
}

#[tokio::test]
async fn commits_that_others_know_are_not_made_again() {
    let scene = with_ssh_key("");
    let earlier = scene.result("t-1", "add earlier").await;
    let work = scene.try_start("t-2", from(earlier.collected())).await.unwrap();
    let dropped = scene.operator("add dropped; git rev-parse HEAD");
    let ids = work.sh("git pull -q --no-rebase --no-edit origin main
        git switch -qc recorded origin/main~; add recorded
        git switch -qc foreign origin/main~; (export GIT_COMMITTER_EMAIL=else@localhost; add foreign)
        git switch -q concierge/t-2; git merge -q --no-edit recorded foreign >&2; git rev-parse recorded foreign");
    let (recorded, foreign) = ids.split_once('\n').unwrap();
    scene.operator(&format!("git reset -q --hard HEAD~; {SIGN}; {ADDRESS}"));
    scene.admit(&work).await;
    scene.repositories.keep_unchecked(scene.site(&work)).await.unwrap();

    let signed = scene.sign(&work, &[recorded.into(), "1".repeat(40).into()]).await.unwrap();
    let others = format!("{} {dropped} {recorded} {foreign}", earlier.head());
    assert_eq!(scene.operator(&format!("git log --format=%G? {signed} --not {others}")), "G\nG");
    assert_eq!(scene.operator(&format!("git rev-list {others} --not {signed}")), "");
}

#[tokio::test]
async fn a_workers_commits_stay_where_git_does_not_sign_and_a_locked_key_is_reported() {
    let mut scene = with_ssh_key("locked");
    scene.project.land_as = LandAs::Merge;
    let work = scene.start("t-1").await;
    work.sh("add c");
    let unsigned = work.head();
    for (script, is_reported) in [(ADDRESS, false), (REQUIRE, false), (SIGN, true)] {
        scene.operator(script);
        assert_eq!((scene.sign(&work, &[]).await, work.head()), (None, unsigned.clone()));
        let problems = format!("{:?}", concierge_git::problems(&scene.project, "main").await.unwrap());
        assert_eq!(problems.contains("cannot sign without a prompt"), is_reported, "{problems}");
    }
    scene.operator("ssh-keygen -q -p -P locked -N '' -f ../key");
    assert!(concierge_git::problems(&scene.project, "main").await.unwrap().is_empty());
}
