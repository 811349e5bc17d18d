//! Lists of models in the config.

catalogue! {
    expected_models() {
        en: "a model's name, or a list of names from cheap to strong",
        zh: "模型名称，或按从便宜到强大排列的名称列表",
    }
}
