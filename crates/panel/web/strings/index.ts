// The page's words in each language.

import type { Locale } from '../api'
import { en } from './en'
import { type Strings, zh } from './zh'

export const STRINGS: Record<Locale, Strings> = { en, zh }
