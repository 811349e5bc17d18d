//! The headings of what the operator's chat bots are told.

catalogue! {
    heading_question() {
        en: "Question",
        zh: "等你回复",
    }
    heading_failed() {
        en: "Failed",
        zh: "失败",
    }
    heading_budget() {
        en: "Out of budget",
        zh: "预算已用完",
    }
    heading_stale() {
        en: "Idle too long",
        zh: "搁置已久",
    }
    heading_dependency() {
        en: "A prerequisite failed",
        zh: "前置工单未完成",
    }
    heading_red_base() {
        en: "The base fails the check",
        zh: "基准未通过检查",
    }
    heading_review() {
        en: "The review did not approve it",
        zh: "审查未通过",
    }
    heading_ci_change() {
        en: "Changes CI definitions",
        zh: "改动了 CI 配置",
    }
    heading_isolation() {
        en: "Cannot be isolated in full",
        zh: "无法完全隔离",
    }
    heading_not_landed() {
        en: "Has not landed",
        zh: "尚未合入",
    }
    heading_needs_you() {
        en: "Needs you",
        zh: "需要你处理",
    }
    heading_ready_to_review() {
        en: "Ready to review",
        zh: "待审阅",
    }
    heading_done() {
        en: "Done",
        zh: "已完成",
    }
    heading_landed() {
        en: "Landed",
        zh: "已合入",
    }
    heading_unchecked(heading) {
        en: "{heading} (unchecked)",
        zh: "{heading}（未经检查）",
    }
    heading_test() {
        en: "Test",
        zh: "测试",
    }
    test_notification() {
        en: "Concierge can reach you here",
        zh: "Concierge 可以把消息发到这里",
    }
}
