//! Why a message was decided or deferred without a verdict of the assessor's.

catalogue! {
    gate_refused(code) {
        en: "gate refused: {code}",
        zh: "未通过准入检查：{code}",
    }
    assessment_is_off() {
        en: "assessment is off",
        zh: "语义判决已关闭",
    }
    assessor_answer_unusable(answer) {
        en: "assessor answered unusably: {answer}",
        zh: "判决模型的回答无法使用：{answer}",
    }
    assessor_failed(error) {
        en: "assessor failed: {error}",
        zh: "判决模型调用失败：{error}",
    }
    deferred_too_often(times, reason) {
        en: "deferred {times} time{times:#}; last attempt: {reason}",
        zh: "已暂缓 {times} 次；最近一次：{reason}",
    }
    message_unassessed(trigger, times) {
        en: "{trigger} could not be assessed in {times} tries, and was ignored. If it is a request, file it yourself.",
        zh: "{trigger} 尝试 {times} 次仍未能判决，已被忽略。如果它是一个请求，请自行提交。",
    }
    policy_name() {
        en: "the policy",
        zh: "策略",
    }
    policy_text() {
        en: "the policy's text",
        zh: "策略的正文",
    }
}
