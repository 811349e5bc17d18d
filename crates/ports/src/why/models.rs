//! Why a name stands for no model.

catalogue! {
    no_default_model(error) {
        en: "the Harness names no model: {error}",
        zh: "Harness 没有给出模型：{error}",
    }
    models_not_listed_yet() {
        en: "the Harness has not listed its models yet. Start it, or give the model as provider/model",
        zh: "Harness 还没有列出它的模型。请先启动它，或把模型写成 provider/model 的形式",
    }
    no_such_model(name, choices) {
        en: "no model \"{name}\"; {choices}",
        zh: "没有模型“{name}”；{choices}",
    }
    cheapest_model_unknown(choices) {
        en: "too few models have a price in the config to tell the cheapest; {choices}",
        zh: "配置中有价格的模型太少，无法判断哪个最便宜；{choices}",
    }
    model_choices(models) {
        en: "use one of {models}",
        zh: "请使用以下之一：{models}",
    }
    some_model_choices(models, more) {
        en: "use one of {models}, or of {more} more that `concierge models` lists",
        zh: "请使用以下之一：{models}，或 `concierge models` 列出的另外 {more} 个",
    }
    model_with_price(name, input, output) {
        en: "{name} ({input} in, {output} out)",
        zh: "{name}（输入 {input}，输出 {output}）",
    }
    two_models(first, second) {
        en: "{first}, {second}",
        zh: "{first}、{second}",
    }
    configured_model_missing(key, reason) {
        en: "Config key {key}: {reason}. Tickets that need it wait.",
        zh: "配置项 {key}：{reason}。需要它的工单会等待。",
    }
}
