// The words for what the work is worth, in Chinese.

import type { ResultOutcome, StatsBy } from '../api'
import { each } from './zh-codes'

export const zhStats = {
  title: '成效',
  period: '时间段',
  groupBy: '分组',
  ungrouped: '不分组',
  by: each<StatsBy>({ model: '按模型', project: '按项目', source: '按来源' }),
  nameless: each<StatsBy>({ model: '未记录模型', project: '无项目', source: '你和定时任务' }),
  total: '全部结果',
  empty: '这段时间内没有结果结束。',
  landed: '已合入',
  outcome: each<ResultOutcome>({
    firstTry: '一次合入',
    revised: '修改后合入',
    reverted: '已撤销',
    discarded: '已弃用',
    failed: '失败',
    cancelled: '已取消',
    nothingToLand: '完成但无需合入',
  }),
  cost: (cost: string, results: number) => `${results} 个结果共花费 ${cost}`,
  routers: (cost: string) => `（Router 分摊：${cost}）`,
  perLanded: (cost: string, landed: number) => `每个合入的改动花费 ${cost}（已合入 ${landed} 个）`,
  toLand: (time: string, landed: number) => `从提出到合入的中位时间：${time}（已合入 ${landed} 个）`,
  waiting: (waited: string, whole: string, known: number, landed: number) =>
    `等你处理：共 ${whole} 中的 ${waited}（已合入的 ${landed} 个中，${known} 个有记录）`,
  waitingUnknown: (landed: number) => `等你处理：已合入的 ${landed} 个都没有记录`,
  took: (time: string) => `用时 ${time}`,
  waited: (time: string) => `等你 ${time}`,
}
