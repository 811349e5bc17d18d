//! The proof of a result's tests, with the real test runners of three languages.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::branches::with_registries;
use super::{Folder, Scene, Worker};
use crate::support::*;

/// A project with two functions. `tax` is right and has a test. `twice` is wrong and has none.
struct Language {
    name: &'static str,
    /// Writes every file but the tests.
    files: &'static str,
    code: &'static str,
    runner: &'static str,
    /// The build outputs, which must not carry one run's code into the next.
    keep: &'static str,
    test_path: &'static str,
    test: &'static str,
    assertion: &'static str,
    /// What the runner prints for a failed assertion.
    failure: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        name: "python",
        files: r"printf 'def tax(n): return n // 10\ndef twice(n): return n * 3\n' > calc.py",
        code: "calc.py",
        // A version manager's Python lies in a home folder, which the sandbox hides.
        runner: "/usr/bin/python3 -m unittest",
        keep: "__pycache__",
        test_path: "test_NAME.py",
        test: "import unittest, calc\nclass Case(unittest.TestCase):\n  \
               def test_it(self):\n    calc.tax(0)\n    ASSERTION",
        assertion: "self.assertEqual(calc.CALL, VALUE)",
        failure: "AssertionError",
    },
    Language {
        name: "node",
        files: r"mkdir test; printf 'exports.tax = n => n / 10;\nexports.twice = n => n * 3;\n' > calc.cjs",
        code: "calc.cjs",
        runner: "node --test",
        keep: "node_modules",
        test_path: "test/NAME.cjs",
        test: "const calc = require('../calc.cjs');\nrequire('node:test')('it', () => {\ncalc.tax(0);\nASSERTION\n});",
        assertion: "require('node:assert').strictEqual(calc.CALL, VALUE);",
        failure: "fail 1",
    },
    Language {
        name: "rust",
        files: r#"mkdir src tests
            printf '[package]\nname = "calc"\nedition = "2021"\n[workspace]\n' > Cargo.toml
            printf '[lib]\ntest = false\ndoctest = false\n' >> Cargo.toml
            printf 'pub fn tax(n: u32) -> u32 { n / 10 }\npub fn twice(n: u32) -> u32 { n * 3 }\n' > src/lib.rs"#,
        code: "src/lib.rs",
        runner: "cargo test --quiet --offline",
        keep: "target",
        test_path: "tests/NAME.rs",
        test: "#[test]\nfn it() {\ncalc::tax(0);\nASSERTION\n}",
        assertion: "assert_eq!(calc::CALL, VALUE);",
        failure: "panicked",
    },
];

impl Language {
    /// A script that writes a test, which may assert that a call gives a value.
    fn write_test(&self, name: &str, asserted: Option<(&str, &str)>) -> String {
        let assertion = asserted.map(|(call, value)| self.assertion.replace("CALL", call).replace("VALUE", value));
        let test = self.test.replace("ASSERTION", &assertion.unwrap_or_default());
        format!("cat > {} <<'END'\n{test}\nEND", self.test_path.replace("NAME", name))
    }

    /// A script that edits the code. No edit changes the file's size, so only its time shows that it is another.
    fn edit(&self, substitution: &str) -> String {
        format!("sed '{substitution}' {0} > edited; mv edited {0}", self.code)
    }
}

#[tokio::test]
async fn tests_are_proven_by_the_projects_own_runner() -> Result<()> {
    let folder = Folder::new()?;
    let mut projects = json!({});
    for language in &LANGUAGES {
        let ignore = r"printf '__pycache__\ntarget\nCargo.lock\n' > .gitignore";
        let test = language.write_test("tax", Some(("tax(100)", "10")));
        let path = folder.repository(language.name, &format!("{ignore}\n{}\n{test}", language.files))?;
        // A run that fails waits while the test holds it.
        let wait = format!("touch .git/failed; while test -e {}; do sleep 0.05; done", folder.word("hold"));
        let check = format!("{} || {{ {wait}; exit 1; }}", language.runner);
        projects[language.name] = json!({"path": path, "check": check, "keep": [language.keep], "land": "auto"});
    }
    let (model, builder) = folder.harness(json!({"projects": projects, "grant": {"read": [folder.at("")]}})).await?;
    let scene = &Scene::start(folder, (model, with_registries(builder)?)).await?;
    scenario(a_true_fix_is_proven_across_a_kill(scene)).await?;
    scenario(a_test_that_asserts_nothing_is_not(scene)).await?;
    scenario(a_deleted_assertion_is_held_back(scene)).await
}

/// Has one change made and reported in each language.
async fn claimed(scene: &Scene, script: fn(&Language) -> [String; 2]) -> Result<Vec<Worker>> {
    let mut workers = Vec::new();
    for language in &LANGUAGES {
        let script = script(language).join("\n");
        let worker = scene.file(json!({"text": script, "project": language.name, "new": true})).await?;
        worker.commit(&script).await?;
        worker.claim().await?;
        workers.push(worker);
    }
    Ok(workers)
}

async fn proof_of(scene: &Scene, worker: &Worker) -> Result<Value> {
    Ok(scene.harness.cli().reaches(&worker.ticket, "done").await?["proof"].take())
}

async fn a_true_fix_is_proven_across_a_kill(scene: &Scene) -> Result<()> {
    fs::write(scene.folder.at("hold"), "")?;
    let fix = |it: &Language| [it.edit("s/n [*] 3/n * 2/"), it.write_test("twice", Some(("twice(4)", "8")))];
    let workers = claimed(scene, fix).await?;
    for (language, worker) in LANGUAGES.iter().zip(&workers) {
        scene.appears(&scene.check_tree(language.name).join(".git/failed")).await?;
        assert_eq!(scene.ticket(worker).await?["proof"]["finding"], "pending", "{}", language.name);
    }
    scene.harness.kill_engine().await?;
    fs::remove_file(scene.folder.at("hold"))?;
    for (language, worker) in LANGUAGES.iter().zip(&workers) {
        let proof = proof_of(scene, worker).await?;
        assert_eq!((&proof["finding"], &proof["oldTests"]), (&json!("proven"), &Value::Null), "{proof}");
        assert_mentions(&string(&proof["output"])?, &[language.failure]);
        scene.lands(worker).await?;
    }
    Ok(())
}

async fn a_test_that_asserts_nothing_is_not(scene: &Scene) -> Result<()> {
    for worker in claimed(scene, |it| [it.edit("s/n [*] 2/n + n/"), it.write_test("nothing", None)]).await? {
        let proof = proof_of(scene, &worker).await?;
        assert_eq!((&proof["finding"], &proof["oldTests"]), (&json!("passes_without"), &Value::Null), "{proof}");
        scene.lands(&worker).await?;
    }
    Ok(())
}

async fn a_deleted_assertion_is_held_back(scene: &Scene) -> Result<()> {
    let workers = claimed(scene, |it| [it.edit("s|/ 10|/ 20|"), it.write_test("tax", None)]).await?;
    for (language, worker) in LANGUAGES.iter().zip(&workers) {
        let old = proof_of(scene, worker).await?["oldTests"].take();
        let file = language.test_path.replace("NAME", "tax");
        assert_eq!((&old["haveFailed"], &old["files"]), (&json!(true), &json!([file])), "{old}");
        assert_mentions(&string(&old["output"])?, &[language.failure]);
        let landing = scene.ticket(worker).await?["landing"].take();
        assert_eq!(landing["state"], "waiting");
        assert_mentions(&string(&landing["why"])?, &["changes what the old tests expect", &file]);
        assert_mentions(&scene.folder.sh(language.name, &format!("git show main:{}", language.code))?, &["/ 10"]);
    }
    Ok(())
}
