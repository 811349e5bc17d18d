//! Which files each kind of command is found to run.

use super::entries;
use super::walk::{self, Kind, Tree};

const FILES: [(&str, &str); 22] = [
    (
        "package.json",
        r#"{"scripts": {"all": "run-s lint:*", "lint:js": "eslint bin/cli.js", "both": "concurrently 'npm:gen'",
            "gen": "node --import tsx tools/gen.ts src/app.py", "test": "node test.js", "loop": "npm run loop"}}"#,
    ),
    ("web/package.json", r#"{"scripts": {"test": "sh ../ci/loop.sh", "prepare": "husky"}}"#),
    ("composer.json", r#"{"scripts": {"ci": ["@unit"], "unit": "phpunit -v", "serve": "php -S"}}"#),
    ("pyproject.toml", "[tool.poe.tasks]\nci = ['gen']\ngen = {cmd = 'python tools/gen.py'}\nserve = 'a b'"),
    ("Makefile", "include ci/rules.mk\nPY ?= python3\n.PHONY: all\nall: gen\ndocs:\n\t$(MAKE) -C web\n"),
    ("ci/rules.mk", "gen: src/app.py\n\t@$(PY) \\\n\t  tools/gen.py\n"),
    ("web/Makefile", "site:\n\t../bin/cli.js\n"),
    ("justfile", "dir := 'ci'\nserve:\n    python src/app.py\ntest flag='': build\nbuild:\n    bash {{dir}}/loop.sh\n"),
    ("ci/loop.sh", "cd \"$(dirname \"$0\")\"; bash -o pipefail loop.sh"),
    ("tests/run.sh", "for each in tests/*.sh; do sh $each; done; sh tests/test_a.sh; python tests/b.py"),
    ("tests/test_a.sh", ""),
    ("tests/b.py", ""),
    ("test.js", ""),
    ("test.sh", ""),
    ("bin/cli.js", "#!/usr/bin/env node\nsh('test.sh')"),
    ("tools/gen.py", ""),
    ("tools/gen.ts", ""),
    ("src/app.py", ""),
    ("tox.ini", ""),
    ("gradlew", "#!/bin/sh\nexec java"),
    (".cargo/config.toml", ""),
    ("Cargo.toml", ""),
];

fn found(command: &str) -> String {
    let kind = |text: &str| if text.starts_with("#!") { Kind::Executable } else { Kind::Plain };
    let tree = Tree {
        files: FILES.map(|(path, text)| (path.into(), kind(text))).into(),
        texts: FILES.map(|(path, text)| (path.into(), Some(text.into()))).into(),
    };
    let (judges, _) = walk::from(&tree, [command].into_iter());
    let entries = judges.entries.iter().flat_map(|(path, wanted)| {
        let names = entries::names(path, wanted, tree.texts[path].as_ref().unwrap());
        names.into_iter().map(move |name| format!("{path}#{name}"))
    });
    let files = judges.files.iter().filter(|path| tree.files.contains_key(*path)).cloned();
    files.chain(entries).collect::<Vec<_>>().join(" ")
}

#[test]
fn what_runs_is_found_and_what_is_only_read_or_tested_is_not() {
    for (command, expected) in [
        ("npm run all", "package.json#all package.json#lint:js"),
        ("yarn both", "tools/gen.ts package.json#both package.json#gen"),
        ("nyc npm t && node --run loop", "package.json#loop package.json#test"),
        ("pnpm -r test", "ci/loop.sh package.json#test web/package.json#test"),
        ("npm ci", "web/package.json#prepare"),
        ("composer ci", "composer.json#ci composer.json#unit"),
        ("uv run poe ci", "tools/gen.py pyproject.toml#ci pyproject.toml#gen"),
        ("make -j4 gen", "Makefile ci/rules.mk tools/gen.py"),
        ("make", "Makefile ci/rules.mk tools/gen.py"),
        ("make docs", "Makefile bin/cli.js ci/rules.mk tools/gen.py web/Makefile"),
        ("just test", "ci/loop.sh justfile"),
        ("CI=1 timeout 60 sh tests/run.sh 2>&1 | tee log", "tests/run.sh"),
        ("if bash -ec 'sh test.sh'; then env A=1 ./bin/cli.js; fi", "bin/cli.js test.sh"),
        ("python3.12 -m tools.gen src/app.py; .venv/bin/python -m tox", "tools/gen.py tox.ini"),
        ("uv run tools/gen.py", "tools/gen.py"),
        ("./gradlew check && cargo test", ".cargo/config.toml gradlew"),
        ("pytest tests/b.py; mypy src/app.py; node --check bin/cli.js; shellcheck test.sh; echo make", ""),
    ] {
        assert_eq!(found(command), expected, "{command}");
    }
}
