// The words for adding and changing projects, in Chinese.

export const zhProjects = {
  projects: {
    title: '项目',
    hint: 'worker 可以修改这些仓库。新添加的项目立即可用。',
    columns: ['名称', '仓库与命令', '试运行'],
    inConfig: '在配置中',
    tried: { pending: '进行中', passed: '已通过', failed: '未通过' },
    fields: { path: '仓库所在的文件夹', name: '名称（可选）', setup: '准备命令', check: '检查命令' },
    proposed: '留空则根据仓库中的文件给出建议',
    add: '添加项目',
    edit: '编辑',
    remove: '移除',
    save: '保存项目',
    did: {
      add: (what: string) => `已添加：${what}`,
      set: (what: string) => `已修改：${what}`,
      remove: (what: string) => `已移除：${what}`,
    },
    askFor: {
      add: (what: string) => `添加项目 ${what}`,
      set: (what: string) => `修改项目 ${what}`,
      remove: (what: string) => `移除项目 ${what}`,
    },
  },
}
