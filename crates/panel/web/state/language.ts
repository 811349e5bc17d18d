// The language that the config names. An engine that is down cannot say which that is, so the browser remembers it.

import type { Language } from '../api'
import { recall, remember } from './stored'

const isLanguage = (value: unknown): value is Language => value === 'auto' || value === 'zh' || value === 'en'

export const configuredLanguage = () => recall('language', isLanguage) ?? 'auto'

export const rememberLanguage = (language: Language) => remember('language', language)
