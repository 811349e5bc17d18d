//! What is protected with no `protect`: the scripts that `setup` and `check` run, and their entries in a manifest.

use concierge_ports::outbound::checks::Checks;

use crate::Scene;

const PROJECT: &str = r#"cd first; mkdir -p scripts src tests web
    cat > package.json <<'END'
{"scripts": {"test": "npm run unit && node scripts/size.js src/app.js", "unit": "node --test tests/app.test.js",
  "postinstall": "./scripts/patch", "start": "node src/app.js"}, "dependencies": {"left-pad": "1"}}
END
    printf '. "$(dirname "$0")/lib.sh"\ngrep -q app src/app.js\npython3 tests/test_app.py\n' > scripts/check.sh
    printf 'test: lint\n\tcat src/app.js\nlint:\n\t@sh scripts/lint.sh\nrun:\n\tnode src/app.js\n' > Makefile
    for file in scripts/lib.sh scripts/lint.sh scripts/size.js scripts/patch src/app.js tests/app.test.js tests/test_app.py
    do echo 1 > $file; done
    echo '{"scripts": {"test": "vitest"}}' > web/package.json; ln -s scripts/lint.sh linked; add c"#;
const EVERY_FILE: &str = "for file in Makefile scripts/* src/* tests/*; do echo 2 >> $file; done";

#[tokio::test]
async fn the_scripts_that_judge_are_protected_and_tests_and_dependencies_are_not() {
    let mut scene = Scene::new("first", PROJECT);
    let work = scene.start("t-1").await;
    let start = work.head();
    for (setup, check, change, expected) in [
        ("", "sh -e scripts/check.sh", EVERY_FILE, "scripts/check.sh scripts/lib.sh"),
        ("", "sh scripts/check.sh", "git rm -q scripts/check.sh", "scripts/check.sh"),
        ("", "make test", EVERY_FILE, "Makefile scripts/lint.sh"),
        ("", "make test", "touch GNUmakefile", "GNUmakefile"),
        ("", "./linked", EVERY_FILE, "scripts/lint.sh"),
        ("npm ci", "npm test", EVERY_FILE, "scripts/patch scripts/size.js"),
        ("", "npm test", "sed -i 's/node --test/true/' package.json", "package.json"),
        ("", "npm test", r#"sed -i 's/"start"/"pretest"/' package.json"#, "package.json"),
        ("", "npm test", "echo script-shell=true > .npmrc", ".npmrc"),
        ("npm ci", "npm test", r#"sed -i 's/left-pad/is-odd/; s/"start"/"serve"/' package.json"#, ""),
        ("", "npm test", "sed -i s/vitest/true/ web/package.json", ""),
        ("", "cd web && npm test", "sed -i s/vitest/true/ web/package.json", "web/package.json"),
        ("npm ci", "", "git rm -q web/package.json", ""),
        ("npm ci", "", "git rm -q package.json", "package.json"),
        ("", "", EVERY_FILE, ""),
    ] {
        [scene.project.setup, scene.project.check] = [setup, check].map(|it| (!it.is_empty()).then(|| it.into()));
        work.sh(&format!("git reset -q --hard {start}; {change}; git add -A; git commit -qm Work"));
        scene.admit(&work).await;
        let found = scene.repositories.protected(scene.site(&work), &work.head()).await.unwrap();
        assert_eq!(found.join(" "), expected, "{check}: {change}");
    }
}

#[tokio::test]
async fn protect_adds_to_them_and_takes_from_them() {
    let mut scene = Scene::new("first", PROJECT);
    scene.project.check = Some("sh scripts/check.sh".into());
    scene.project.protect = ["tests/**", "!tests/*.py", "!scripts/lib.sh", "test/**"].map(Into::into).into();
    let work = scene.result("t-1", &format!("{EVERY_FILE}; git commit -qam Work")).await;
    let found = scene.repositories.protected(scene.site(&work), &work.head()).await.unwrap();
    assert_eq!(found, ["scripts/check.sh", "tests/app.test.js"]);

    let problems = format!("{:?}", concierge_git::problems(&scene.project, "main").await.unwrap());
    assert!(
        problems.contains("protect has test/**, which matches nothing") && !problems.contains("tests/"),
        "{problems}"
    );
}
