// The words for notes, suggested follow-ups and another try with a stronger model, in Chinese.

export const zhLearning = {
  notes: {
    title: '备忘',
    hint: '之后的 worker、规划者和审查者都会收到适用的备忘。',
    room: (used: string, room: string) => `已用 ${used} 个字符，共 ${room} 个。`,
    columns: ['编号', '备忘', '适用于'],
    allWork: '全部工作',
    text: '一两句话',
    add: '添加备忘',
    edit: '编辑',
    remove: '删除',
    save: '保存备忘',
    suggested: 'worker 建议了一条备忘',
    suggestedOutside: '来自外部的工单建议了一条备忘，请仔细阅读',
    accept: '采纳',
    refuse: '拒绝',
    did: {
      add: (text: string) => `已记下：${text}`,
      edit: (text: string) => `已修改：${text}`,
      remove: (text: string) => `已删除：${text}`,
      accept: (text: string) => `已采纳：${text}`,
    },
    askFor: {
      add: (text: string) => `记住：${text}`,
      edit: (number: string) => `修改备忘 ${number}`,
      remove: (number: string) => `删除备忘 ${number}`,
      accept: (number: string) => `采纳备忘 ${number}`,
    },
  },
  followUps: { title: '建议的后续工作', filedAs: '已提交为' },
  retry: {
    open: '调整后重开…',
    hint: '给新 worker 的提示',
    model: '换一个模型（可选）',
    modelHint: '模型名称，多个名称用逗号分隔',
    confirm: '重开工单',
    tookOver: (models: string) => `接替了 ${models}`,
  },
}
