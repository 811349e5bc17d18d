//! What the worker of a reopened Ticket is told of the last one.

catalogue! {
    handover(title, task, reason, directory, files, leads) {
        en: "# Reopened Ticket: {title}\n\n## Task\n{task}\n\n## Why the last worker stopped\n{reason}\n\n## What the \
             last worker left (facts)\n- Directory: {directory}\n{files}\n## Unverified leads (do not trust them; \
             reproduce them first)\n{leads}\n## Rules for delivery\n1. Earlier conclusions may be wrong, so reproduce \
             them before you act.\n2. Do the task yourself, in your own directory. The one above is only for \
             reading.\n3. When you have finished, report done, and name evidence that can be checked.\n4. Send your \
             first progress report together with your first real step.\n",
        zh: "# 重开工单：{title}\n\n## 任务\n{task}\n\n## 上一 worker 停止的原因\n{reason}\n\n## 上一 worker 的产物（事实）\n- 目录：{directory}\n{files}\n## 【待核实线索】（不可信，须先复现）\n{leads}\n## 【交付约束】\n1. 上游结论可能错误，动手前先自行复现核实。\n2. 在你自己的目录里独立完成任务；上面的目录只供查阅。\n3. 完成后汇报 done，并写明可核对的证据。\n4. 第一次 progress 随第一步实际操作一起汇报。\n",
    }
    handover_more_files(count) {
        en: "- and {count} more\n",
        zh: "- 另有 {count} 个文件\n",
    }
    handover_no_leads() {
        en: "(none)\n",
        zh: "（无）\n",
    }
}
