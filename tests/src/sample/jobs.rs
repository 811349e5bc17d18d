//! The week's ordinary work.

/// A title, the closing report and its evidence.
pub const DONE: [(&str, &str, &[&str]); 12] = [
    (
        "Summarise last week's support tickets",
        "Most of the 41 were about exports. The five commonest causes are listed.",
        &["summary.md"],
    ),
    ("把安装指南翻译成英文", "全文已译完，命令和文件名保持原样。", &["install.en.md"]),
    (
        "Compare three queue libraries",
        "One of the three survives a restart. The table has the rest.",
        &["comparison.md", "results.csv"],
    ),
    (
        "Chart this quarter's sign-ups",
        "Sign-ups rose in each month, most of all in the second.",
        &["signups.svg", "signups.csv"],
    ),
    (
        "Draft the release notes",
        "Drafted from 28 merged changes, with the two breaking ones first.",
        &["release-notes.md"],
    ),
    ("整理周会纪要", "整理出 6 项决定和 4 项待办，每项都有负责人。", &["纪要.md"]),
    ("Find the broken links in the manual", "Nine of 312 links are dead. Seven have a new address.", &["links.csv"]),
    (
        "Write a script that rotates the logs",
        "It keeps 14 days and compresses the rest. Tried on a copy.",
        &["rotate.sh"],
    ),
    ("List the dependencies with a copyleft licence", "Two of 187, both only used when building.", &["licences.csv"]),
    ("Clean up the price list", "Removed 23 duplicates and put every price in one currency.", &["prices.csv"]),
    (
        "Outline the onboarding talk",
        "Twelve slides for twenty minutes, with a demonstration in the middle.",
        &["outline.md"],
    ),
    (
        "Explain the slow query on orders",
        "It scans the table for want of an index on the customer.",
        &["plan.txt", "index.sql"],
    ),
];

/// A title and its latest progress.
pub const UNDER_WAY: [(&str, &str); 2] = [
    ("Move the image cache to the new bucket", "Copied 7 of 12 folders. The checksums match so far."),
    ("给账单模块补上文档", "已写完退款流程，正在整理对账部分。"),
];
