//! The Router preset.

use serde_json::json;

use crate::tools;
use crate::wire::handshake::Preset;

pub const NAME: &str = "Concierge Router";
/// The JavaScript plugin's preset was version 3.
pub const VERSION: u32 = 4;

pub fn router(id: &str, projects: &[String]) -> Preset {
    let mut prompt = include_str!("router_prompt.md").to_owned();
    if !projects.is_empty() {
        prompt += &format!("- For work on one of these repositories, pass it as `project`: {}.\n", projects.join(", "));
    }
    let persona = json!({"prefix": prompt, "complete": true});
    Preset {
        id: id.into(),
        name: NAME,
        description: "Hands each request to a worker and tells you the result. 把每个请求交给 worker，再把结果告诉你。",
        order: 20,
        version: VERSION,
        plugins: json!([
            {"id": "persona", "name": "@deepseek-ai/dsh-persona", "config": persona},
            {"id": "tools", "name": "dsh-concierge/router", "config": {"allow": tools::of_routers()}},
            {
                "id": "compaction",
                "name": "cordis:group",
                "group": true,
                "isolate": {"compaction": true, "toolResultPruner": true},
                "config": [
                    {"id": "compaction-basic", "name": "@deepseek-ai/dsh-compaction-basic"},
                    {"id": "command-compact", "name": "@deepseek-ai/dsh-command-compact"},
                ],
            },
        ]),
    }
}
