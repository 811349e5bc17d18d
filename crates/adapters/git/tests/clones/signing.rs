//! Signing the commits that land.

use concierge_ports::outbound::landings::{Advance, Combined, Landings};
use concierge_ports::records::landing::LandAs;

use super::*;

const SIGN: &str = "git config commit.gpgSign true";
const REQUIRE: &str = "git config merge.verifySignatures true";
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
