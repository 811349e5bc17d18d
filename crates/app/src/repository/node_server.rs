//! The `preview` command that a `package.json` suggests.

use serde_json::Value;

/// The scripts that may start a server, best first.
const SCRIPTS: [&str; 4] = ["dev", "start", "serve", "preview"];
/// The programs that take their port from `--port`.
const WITH_PORT_FLAG: [&str; 11] = [
    "astro",
    "docusaurus",
    "gatsby",
    "next",
    "ng",
    "nuxi",
    "nuxt",
    "parcel",
    "vitepress",
    "vue-cli-service",
    "webpack-dev-server",
];
/// A project that depends on one of these is a server, and by custom reads `$PORT` itself.
const SERVER_PACKAGES: [&str; 5] = ["@nestjs/core", "express", "fastify", "hono", "koa"];

/// `manager` is the program that runs the scripts, such as `npm`.
pub fn command(manifest: &Value, manager: &str) -> Option<String> {
    let script = |name: &str| manifest["scripts"][name].as_str();
    let of_known_program = SCRIPTS.into_iter().find_map(|name| {
        let words = last_command(script(name)?);
        let flags = port_flags(&words)?;
        let needs_build = matches!(words[..], [_, "preview", ..] | ["next" | "nuxt", "start", ..]);
        let build = script("build").filter(|_| needs_build).map(|_| format!("{manager} run build && "));
        // npm would take the flags for its own.
        let separator = if manager == "npm" && !flags.is_empty() { " --" } else { "" };
        Some(format!("{}{manager} run {name}{separator}{flags}", build.unwrap_or_default()))
    });
    let is_server = SERVER_PACKAGES.into_iter().any(|name| manifest["dependencies"].get(name).is_some());
    let own_script = SCRIPTS.into_iter().find(|name| is_server && script(name).is_some());
    of_known_program.or_else(|| own_script.map(|name| format!("{manager} run {name}")))
}

/// Returns the words of a script's last command, from its program on. Only that command gets the flags that are added.
fn last_command(script: &str) -> Vec<&str> {
    let words = script.rsplit(['&', ';']).next().unwrap_or(script).split_whitespace();
    words.skip_while(|word| word.contains('=') || ["cross-env", "npx"].contains(word)).collect()
}

/// Returns nothing unless the command is known to start a server.
fn port_flags(words: &[&str]) -> Option<&'static str> {
    match words {
        [_, "build", ..] => None,
        // Without the second flag, Vite would move on to another port by itself.
        ["vite", ..] => Some(" --port $PORT --strictPort"),
        ["react-scripts", "start", ..] => Some(""),
        ["webpack", "serve", ..] | ["react-router", "dev", ..] => Some(" --port $PORT"),
        [program, ..] if WITH_PORT_FLAG.contains(program) => Some(" --port $PORT"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_server_gets_its_port_in_its_own_way() {
        for (scripts, manager, expected) in [
            (json!({"dev": "vite", "preview": "vite preview"}), "npm", "npm run dev -- --port $PORT --strictPort"),
            (json!({"dev": "gen && cross-env A=1 next dev"}), "pnpm", "pnpm run dev --port $PORT"),
            (
                json!({"build": "next build", "start": "next start"}),
                "yarn",
                "yarn run build && yarn run start --port $PORT",
            ),
            (json!({"dev": "tsc --watch", "start": "react-scripts start"}), "npm", "npm run start"),
        ] {
            assert_eq!(command(&json!({"scripts": scripts}), manager).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_script_that_may_serve_nothing_is_not_proposed() {
        let mut manifest = json!({"scripts": {"dev": "vite build --watch"}});
        assert_eq!(command(&manifest, "npm"), None);
        manifest["scripts"] = json!({"start": "node main.js"});
        assert_eq!(command(&manifest, "npm"), None);
        manifest["dependencies"] = json!({"express": "5"});
        assert_eq!(command(&manifest, "npm").as_deref(), Some("npm run start"));
    }
}
