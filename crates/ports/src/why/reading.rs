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
    foreign_reference(reference, ticket) {
        en: "{reference} does not belong to your ticket {ticket}",
        zh: "{reference} 不属于你的工单 {ticket}",
    }
    reviewer_reads_only_dossier() {
        en: "a reviewer reads only the reference that its brief gives for a shortened text",
        zh: "审查者只能读取简报中为被缩短的文本给出的那个引用",
    }
}
