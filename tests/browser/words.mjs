// What the page must say. These are written out here, so that a slip in the page's own strings is caught.

export const WORDS = {
  zh: {
    header: ['执行中 2/3', '策略 v1', 'Router 预设已就绪'],
    ranges: ['今天', '7 天', '全部'],
    lists: ['需要处理', '全部', '测试'],
    kpis: ['需要处理', '执行中', '排队', '今日完成', '今日失败', '投递积压'],
    sections: ['趋势与分布', '正在执行', '来源健康', '语义决策', '投递队列'],
    inbox: '等你处理',
    dropped: '一条消息已被丢弃',
    search: '搜索所有工单',
    noMatch: '没有匹配的工单',
    pager: ['上一页', '下一页'],
    pauseAll: '全部暂停',
    link: '打开 worker 会话',
    gone: '已经没有这个会话',
    blocked: ['等你回复', '分钟前'],
    failed: ['失败'],
    testAttention: '1 个需要处理',
    waiting: '等待前置工单',
    reopened: ['【待核实线索】1 条', '重开工单 来自'],
    facts: ['轮次 1', '受阻次数 0', '产出 findings.md', '输入', '时间线', '请求', '开始执行', '汇报完成'],
    working: '正在运行 bash',
    sources: ['启用', '正常', '已接收', '已过滤', '发送者不在允许名单里 guest', '消息没有点名找我们 general'],
    decisions: ['接受', '忽略', '需补充上下文', 'v1'],
    deliveries: ['已丢弃', '待投递 · 第 1 次', 'HTTP 410'],
  },
  en: {
    header: ['Running 2/3', 'Policy v1', 'Router preset ready'],
    ranges: ['Today', '7 days', 'All time'],
    lists: ['Needs you', 'All', 'Tests'],
    kpis: ['Needs you', 'Running', 'Queued', 'Done today', 'Failed today', 'Undelivered'],
    sections: ['Trends', 'Working now', 'Sources', 'Decisions', 'Deliveries'],
    inbox: 'Waiting for you',
    dropped: 'A message was dropped',
    search: 'Search all Tickets',
    noMatch: 'No Ticket matches',
    pager: ['Previous', 'Next'],
    pauseAll: 'Pause all',
    link: "Open worker's Session",
    gone: 'no longer has that Session',
    blocked: ['Needs your answer', 'minutes ago'],
    failed: ['Failed'],
    testAttention: '1 needs you',
    waiting: 'Waiting for other Tickets',
    reopened: ['1 unverified lead', 'Reopened from'],
    facts: [
      'Rounds 1',
      'Times blocked 0',
      'Evidence findings.md',
      'from cache',
      'Timeline',
      'Request',
      'Started',
      'Reported done',
    ],
    working: 'Running bash',
    sources: [
      'Enabled',
      'Healthy',
      'Admitted',
      'Filtered',
      'The sender is not on the allow-list guest',
      'It does not address us general',
    ],
    decisions: ['Accepted', 'Ignored', 'Needs context', 'v1'],
    deliveries: ['Dropped', 'Pending · 1 try', 'HTTP 410'],
  },
}

export const BLOCKED = 'Merge the duplicate customer records'
export const FAILED = 'Build the release image for arm64'
export const FAILED_TEST = 'smoke: upload a large file'
export const RUNNING = 'Move the image cache to the new bucket'
export const WAITING = 'Email the merged list to finance'
export const REOPENED = 'Find why the nightly export is slow'
