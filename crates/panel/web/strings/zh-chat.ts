// The words of our rows in a Router's chat, in Chinese. A notice has a row if its kind has a heading.

export const zhChat = {
  headings: {
    filed: '已建单',
    joined: '已转交给',
    blocked: '等你回复',
    retrying: '受阻，稍后会自动重试',
    plan: '计划等你批准',
    done: '已完成',
    failed: '失败',
    ticket_failed: '失败',
    cancelled: '已取消',
    ticket_cancelled: '已取消',
    landed: '已合入',
    not_landed: '未能合入',
    reverted: '已撤销',
    budget_hold: '预算用完，已挂起',
    review_hold: '审查未通过，已挂起',
    ci_change: '改动了 CI，已挂起',
    red_base: '检查在基线上也不通过，已挂起',
    dependency_failed: '前置工单未完成，已挂起',
    isolation_incomplete: '沙箱不完整，已挂起',
    not_posted: '未发到原对话，改在这里显示',
  },
  readAll: '查看全文',
}
