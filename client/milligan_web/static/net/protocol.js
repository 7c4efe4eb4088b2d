/** The shapes of the messages that this client reads. Types only: no page loads this file. */

/**
 * @typedef {{t: string, [field: string]: unknown}} Request
 * @typedef {{t: "welcome", player: string, name: string, token: string, now: number,
 *   variants: string[], public_url?: string}} Welcome
 * @typedef {{t: "error", code: string, message: string, retry_ms?: number}} Failure
 * @typedef {{id: string, foundation: number, score: number, ms: number, rows_left: number,
 *   status: string, ended: boolean, retire_at?: number}} Progress
 * @typedef {Progress & {label: string, kind: string, ready: boolean, online: boolean,
 *   points: number}} Player
 * @typedef {{t: "room", code: string, race: string, kind: string, phase: string, variant: string,
 *   undo: boolean, time_limit: number, host: string, commitment: string, seed: string | null,
 *   seed_source: string, proven: boolean, grade: string | null, wanted_grade: string | null,
 *   spectate: boolean, number: number, starts_at: number | null, ends_at: number | null,
 *   players: Player[], date?: string}} Room
 * @typedef {{columns: string[][], foundations: number[], reserve: string[],
 *   rows_left: number}} Position
 * @typedef {Position & {t: "board", race: string, seq: number, legal?: string[]}} Board
 * @typedef {Position & {t: "rival", race: string, player: string}} Rival
 * @typedef {{t: "ack", seq: number, moves: string[], dealt?: string[], legal?: string[]}} Ack
 * @typedef {{id: string, label: string, kind: string, status: string, place: number,
 *   score: number, ms: number, points: number}} Standing
 * @typedef {{t: "result", race: string, seed: string | null, standings: Standing[]}} Result
 * @typedef {{id: string, name: string, place: number, score: number, ms: number}} Entry
 * @typedef {{t: "leaderboard", first_date: string, last_date: string, total: number,
 *   entries: Entry[], me: Entry | null}} Leaderboard
 * @typedef {{t: "daily_info", variant: string, date: string, attempt: string, time_limit: number,
 *   next_at: number, seed: string | null, total: number, me: Entry | null,
 *   streak: number}} DailyInfo
 * @typedef {{t: "stats", daily_streak: number, best_daily_streak: number,
 *   variants: {variant: string, games: number, wins: number, best_ms: number | null,
 *     best_streak: number}[],
 *   recent: {variant: string, starts_at: number, place: number, racers: number, score: number,
 *     ms: number}[]}} Stats
 *
 * @typedef {Welcome | Failure | Room | Board | Rival | Ack | Result | Leaderboard | DailyInfo
 *   | Stats | {t: "ok"} | {t: "pong", now: number} | {t: "left", reason: string}
 *   | {t: "progress", race: string, players: Progress[]}
 *   | {t: "hint", seq: number, move: string | null} | {t: "record", json: string}} Message
 */

/**
 * @template {Message["t"]} T
 * @typedef {Extract<Message, {t: T}>} Named
 */

export {};
