// The words for adding and changing projects, in English.

import type { zhProjects } from './zh-projects'

export const enProjects: typeof zhProjects = {
  projects: {
    title: 'Projects',
    hint: 'Workers may change these repositories. One that you add can be used at once.',
    columns: ['Name', 'Repository and commands', 'Trial'],
    inConfig: 'In the config',
    tried: { pending: 'Under way', passed: 'Passed', failed: 'Failed' },
    fields: {
      path: 'The folder of the repository',
      name: 'Name (optional)',
      setup: 'Setup command',
      check: 'Check command',
    },
    proposed: 'Leave it empty to have one proposed',
    add: 'Add a project',
    edit: 'Edit',
    remove: 'Remove',
    save: 'Save the project',
    did: { add: what => `Added: ${what}`, set: what => `Changed: ${what}`, remove: what => `Removed: ${what}` },
    askFor: {
      add: what => `Add the project ${what}`,
      set: what => `Change the project ${what}`,
      remove: what => `Remove the project ${what}`,
    },
  },
}
