//! Which files each kind of command is found to run.

use super::entries;
use super::walk::{self, Kind, Tree};

const FILES: [(&str, &str); 23] = [
    (
        "package.json",
        r#"{"scripts": {"all": "run-s lint:*", "lint:js": "eslint bin/cli.js", "both": "concurrently 'npm:gen'",
            "gen": "node --import tsx tools/gen.ts src/app.py", "test": "node test.js", "loop": "npm run loop"}}"#,
    ),
    ("web/package.json", r#"{"scripts": {"test": "sh ../ci/loop.sh", "prepare": "husky"}}"#),
    ("composer.json", r#"{"scripts": {"ci": ["@unit"], "unit": "phpunit -v", "serve": "php -S"}}"#),
    (
        "pyproject.toml",
        "[tool.poe.tasks]\nci = ['gen']\ngen = {cmd = 'python tools/gen.py'}\nserve = 'a b'
        [tool.hatch.envs.test.scripts]\ncov = 'python tools/gen.py'\nother = 'a b'\n[tool.tox]\nenv_list = ['a']",
    ),
    ("web/bin/test.js", ""),
    ("Makefile", "include ci/rules.mk\nPY ?= python3\n.PHONY: all\nall: gen\ndocs:\n\t$(MAKE) -C web\n"),
    ("ci/rules.mk", "gen: src/app.py\n\t@$(PY) \\\n\t  tools/gen.py\n"),
    ("web/Makefile", "site:\n\t../bin/cli.js\n"),
    ("justfile", "dir := 'ci'\nserve:\n    python src/app.py\ntest flag='': build\nbuild:\n    bash {{dir}}/loop.sh\n"),
    ("ci/loop.sh", "cd \"$(dirname \"$0\")\"; bash -o pipefail loop.sh"),
    (
        "tests/run.sh",
        "for each in tests/*.sh; do sh $each; done; sh tests/test_a.sh; python tests/b.py; node web/bin/test.js",
    ),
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
    let (protected, _) = walk::from(&tree, [command].into_iter());
    let entries = protected.entries.iter().flat_map(|(path, wanted)| {
        let names = entries::names(path, wanted, tree.texts[path].as_ref().unwrap());
        names.into_iter().map(move |name| format!("{path}#{name}"))
    });
    let files = protected.files.iter().filter(|path| tree.files.contains_key(*path)).cloned();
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
        ("CI=1 timeout 60 sh tests/run.sh 2>&1 | tee log", "tests/run.sh web/bin/test.js"),
        ("if bash -ec 'sh test.sh'; then env A=1 ./bin/cli.js; fi", "bin/cli.js test.sh"),
        ("python3.12 -m tools.gen src/app.py; .venv/bin/python -m tox", "tools/gen.py tox.ini pyproject.toml#tox"),
        ("uv run tools/gen.py", "tools/gen.py"),
        ("./gradlew check && cargo test", ".cargo/config.toml gradlew"),
        ("./tests/test_a.sh; cd tests && python b.py", "tests/b.py tests/test_a.sh"),
        ("timeout 9 bash -c 'node test.js'; uv run tests/b.py", "test.js tests/b.py"),
        ("node --test test.js; node node_modules/.bin/jest test.js; uv run pytest tests/b.py", ""),
        ("cat <<-'END' > note\nit's\nsh ci/loop.sh\n\tEND\nsh test.sh", "test.sh"),
        ("cat <<A\nit's $(sh test.sh)\nsrc/app.py\nA\nbash <<'B'\n./gradlew\nB", "gradlew test.sh"),
        ("echo $((1 << 2)); cat <<< a\nsh test.sh", "test.sh"),
        ("pnpm -F web test", "ci/loop.sh package.json#test web/package.json#test"),
        ("hatch run test:cov", "tools/gen.py pyproject.toml#test:cov"),
        ("bun build ./bin/cli.js; deno check tools/gen.ts", ""),
        ("bun tools/gen.ts; deno run -A test.js", "test.js tools/gen.ts"),
        ("SRC=(src/app.py\n  tools/gen.py $(./gradlew)); sh test.sh", "gradlew test.sh"),
        ("pytest tests/b.py; mypy src/app.py; node --check bin/cli.js; shellcheck test.sh; echo make", ""),
    ] {
        assert_eq!(found(command), expected, "{command}");
    }
}
