//! The figures of what the work is worth.

catalogue! {
    must_be_a_past_time(name) {
        en: "{name} must be in the past: a date as YYYY-MM-DD, today, yesterday, days ago such as 7d, or a delay such \
             as 12h",
        zh: "{name} 必须是过去的时间：YYYY-MM-DD 形式的日期、today、yesterday、7d 这样的天数，或 12h 这样的时长",
    }
}
