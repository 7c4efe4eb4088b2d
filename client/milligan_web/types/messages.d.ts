// What the page reads of the server's messages. tests/web/test_types.py holds each interface to
// its class in milligan_protocol.messages, and tsc holds the page to the interfaces.

export interface Welcome {
  t: "welcome";
  player: string;
  name: string;
  token: string;
  features: string[];
  now: number;
  public_url?: string;
}

export interface Pong {
  t: "pong";
  now: number;
}

export interface Ok {
  t: "ok";
}

export interface Failure {
  t: "error";
  code: string;
  message: string;
  retry_ms?: number;
  reason?: string;
}

export interface PlayerProgress {
  id: string;
  foundation: number;
  score: number;
  ms: number;
  rows_left: number;
  status: string;
  ended: boolean;
  retire_at?: number;
}

export interface Player {
  id: string;
  foundation: number;
  score: number;
  ms: number;
  rows_left: number;
  status: string;
  ended: boolean;
  retire_at?: number;
  label: string;
  kind: string;
  ready: boolean;
  online: boolean;
  points: number;
}

export interface Removed {
  id: string;
  name: string;
}

export interface Room {
  t: "room";
  code: string;
  race: string;
  kind: string;
  phase: string;
  variant: string;
  undo: boolean;
  time_limit: number;
  host: string;
  seed: string | null;
  seed_source: string;
  proven: boolean;
  grade: string | null;
  wanted_grade: string | null;
  spectate: boolean;
  number: number;
  starts_at: number | null;
  ends_at: number | null;
  players: Player[];
  date?: string;
  format?: string;
  length?: string;
  grace?: number | null;
  leavers?: Player[];
  lent_by?: string;
  opening?: string | null;
  removed?: Removed[];
  listed?: boolean;
  rated?: boolean;
  rounds?: number | null;
  pause?: number;
  announce?: boolean;
  night?: string;
  next_at?: number;
}

export interface Board {
  t: "board";
  race: string;
  seq: number;
  columns: string[][];
  foundations: number[];
  reserve: string[];
  rows_left: number;
  legal?: string[];
  best?: string[];
  safe?: string;
}

export interface Rival {
  t: "rival";
  player: string;
  race: string;
  columns: string[][];
  foundations: number[];
  reserve: string[];
  rows_left: number;
}

export interface Ack {
  t: "ack";
  seq: number;
  moves: string[];
  dealt?: string[];
  legal?: string[];
  best?: string[];
  safe?: string;
}

export interface Progress {
  t: "progress";
  race: string;
  players: PlayerProgress[];
}

export interface Standing {
  id: string;
  label: string;
  kind: string;
  status: string;
  place: number;
  score: number;
  ms: number;
  points: number;
  total?: number;
  stopped?: boolean;
  played_on_from?: number;
}

export interface Result {
  t: "result";
  race: string;
  seed: string | null;
  standings: Standing[];
  opening?: string | null;
}

export interface Left {
  t: "left";
  reason: string;
}

export interface Hint {
  t: "hint";
  seq: number;
  move: string | null;
}

export interface Entry {
  id: string;
  name: string;
  label?: string;
  place: number;
  score: number;
  ms: number;
  race: string | null;
}

export interface Leaderboard {
  t: "leaderboard";
  first_date: string;
  last_date: string;
  total: number;
  entries: Entry[];
  me: Entry | null;
}

export interface DailyInfo {
  t: "daily_info";
  variant: string;
  date: string;
  attempt: string;
  time_limit: number;
  next_at: number;
  reveals_at: number;
  seed: string | null;
  total: number;
  me: Entry | null;
  streak: number;
  format?: string;
  opening?: string;
}

export interface RaceFile {
  t: "record";
  race: string;
  json: string;
}

export interface VariantStats {
  variant: string;
  games: number;
  wins: number;
  best_ms: number | null;
  races_won?: number;
}

export interface SprintStats {
  variant: string;
  games: number;
  wins: number;
  best_ms: number | null;
  races_won?: number;
  length: string;
}

export interface RecentRace {
  race: string;
  kind: string;
  format?: string;
  length?: string;
  variant: string;
  starts_at: number;
  place: number;
  racers: number;
  score: number;
  ms: number;
}

export interface Stats {
  t: "stats";
  variants: VariantStats[];
  sprints?: SprintStats[];
  recent: RecentRace[];
  daily_streak: number;
  best_daily_streak: number;
}

export interface NightStanding {
  id: string;
  name: string;
  label: string;
  kind: string;
  place: number;
  points: number;
  rounds: (number | null)[];
}

export interface NightTable {
  t: "night_table";
  rounds: number;
  standings: NightStanding[];
}

export interface Final {
  t: "final";
  rounds: number;
  standings: NightStanding[];
}

export interface Said {
  t: "said";
  player: string;
  name: string;
  text: string;
  at: number;
  watcher?: boolean;
}

export interface Reacted {
  t: "reacted";
  player: string;
  name: string;
  reaction: string;
  at: number;
}

export interface LinkCode {
  t: "link_code";
  code: string;
  expires_at: number;
}

export interface Deck {
  t: "deck";
  cards: string[];
}

export interface Analysis {
  t: "analysis";
  race: string;
  variant: string;
  seed: string;
  total: number;
  played: string[];
  line: string[] | null;
  opening?: string;
}

export interface Qr {
  t: "qr";
  rows: string[];
}

export interface ListedRoom {
  code: string;
  kind: string;
  variant: string;
  format: string;
  length: string;
  phase: string;
  players: number;
  joinable: boolean;
}

export interface Rooms {
  t: "rooms";
  rooms: ListedRoom[];
  online: number;
}

export interface RatingEntry {
  id: string;
  name: string;
  label?: string;
  place: number | null;
  rating: number;
  races: number;
}

export interface Ratings {
  t: "ratings";
  format: string;
  total: number;
  entries: RatingEntry[];
  me: RatingEntry;
}

export interface PlayerRating {
  id: string;
  rating: number;
  provisional: boolean;
  change: number | null;
}

export interface RoomRatings {
  t: "room_ratings";
  race: string;
  format: string;
  players: PlayerRating[];
}

export interface RatedRace {
  race: string;
  at: number;
  rating: number;
  change: number;
}

export interface Rivalry {
  id: string;
  name: string;
  label?: string;
  wins: number;
  losses: number;
  draws: number;
}

export interface RatingHistory {
  t: "rating_history";
  format: string;
  me: RatingEntry;
  races: RatedRace[];
  rivals: Rivalry[];
}

export type Message =
  | Welcome
  | Pong
  | Ok
  | Failure
  | Room
  | Board
  | Rival
  | Ack
  | Progress
  | Result
  | Left
  | Hint
  | Leaderboard
  | DailyInfo
  | RaceFile
  | Stats
  | NightTable
  | Final
  | Said
  | Reacted
  | LinkCode
  | Deck
  | Analysis
  | Qr
  | Rooms
  | Ratings
  | RoomRatings
  | RatingHistory;

export type Named<T extends Message["t"]> = Extract<Message, { t: T }>;
export type Position = Pick<Board, "columns" | "foundations" | "reserve" | "rows_left">;
