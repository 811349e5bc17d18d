// The words for the first screen's lists, for filing and for the outcome of an action, in Chinese.

export const zhInbox = {
  inbox: {
    title: '等你处理',
    keys: '按 J 和 K 切换，按 Enter 打开。',
    finished: '上次查看后完成的工作',
    markSeen: '标为已看',
    overview: '总览',
    putBack: '放回待处理',
    unknownTicket: '没有这个工单',
    unknownTicketHint: '请检查地址，或回到首页搜索。',
  },
  resuming: { budget: '追加预算', review: '重新审查', redBase: '重新检查', dependency: '不再等待，直接开始' },
  acting: {
    unknown: (cause: string) => `不知道操作是否已完成（${cause}）。可以放心再按一次，它不会被执行两遍。`,
    repeat: '这个操作此前已经完成，没有再执行一遍。',
    undone: '已撤销。',
    copied: '面板是只读的，所以整条消息已复制。请把它粘贴给 Router。',
  },
  filing: {
    missing: (names: string) => `草稿里的这些内容没能保留，请重新选择：${names}`,
    tooLarge: (name: string, size: string, most: string) =>
      `${name} 有 ${size}，而单个文件最多 ${most}。请改为在请求中写明它的路径。`,
    tooLargeTogether: (size: string, most: string) => `这些文件共有 ${size}，而合计最多 ${most}。`,
    tooMany: (most: number) => `一个工单最多附带 ${most} 个文件。`,
    sending: '正在发送',
  },
}
