//! Why a reference leads to no text.

catalogue! {
    reference_unrecognised(written, forms) {
        en: "unrecognised reference {written}; write {forms}",
        zh: "无法识别引用 {written}；请写成 {forms}",
    }
    reference_kind_unknown(kind, forms) {
        en: "unknown reference kind {kind}; write {forms}",
        zh: "无法识别引用类型 {kind}；请写成 {forms}",
    }
    no_such_blob(id) {
        en: "no spilled content \"{id}\"",
        zh: "没有另存的内容“{id}”",
    }
}
