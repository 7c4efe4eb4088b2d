// What the page sends. tests/web/test_types.py holds each interface to its class in
// milligan_protocol.requests, and tsc holds the page to the interfaces.

import type { Message, Named } from "#messages";

export interface Hello {
  t: "hello";
  v: number;
  name: string;
  token?: string;
  password?: string;
  legal?: boolean;
  formats?: string[];
  link?: string;
  invite?: string;
  rename?: boolean;
}

export interface Ping {
  t: "ping";
}

export interface Create {
  t: "create";
  variant?: string;
  seed?: string;
  time_limit?: number;
  countdown?: number;
  kind?: string;
  challenge?: string;
  format?: string;
  length?: string;
  opening?: string;
}

export interface Join {
  t: "join";
  code: string;
}

export interface Watch {
  t: "watch";
  code: string;
}

export interface Ready {
  t: "ready";
  ready: boolean;
}

export interface Configure {
  t: "configure";
  variant?: string;
  seed?: string;
  time_limit?: number;
  undo?: boolean;
  grade?: string;
  spectate?: boolean;
  format?: string;
  length?: string;
  grace?: number | string;
  listed?: boolean;
  rated?: boolean;
  rounds?: number | string;
  pause?: number;
  announce?: boolean;
}

export interface AddBot {
  t: "add_bot";
  strength?: string;
}

export interface Remove {
  t: "remove";
  player: string;
}

export interface HandOver {
  t: "hand_over";
  player: string;
}

export interface Start {
  t: "start";
}

export interface Move {
  t: "move";
  seq: number;
  move: string;
  auto?: boolean;
  race?: string;
}

export interface Resign {
  t: "resign";
  race?: string;
}

export interface End {
  t: "end";
  race?: string;
}

export interface Leave {
  t: "leave";
}

export interface Rematch {
  t: "rematch";
}

export interface Spectate {
  t: "spectate";
  player?: string;
}

export interface GetHint {
  t: "hint";
}

export interface Daily {
  t: "daily";
  format?: string;
  variant?: string;
}

export interface GetDailyInfo {
  t: "daily_info";
  format?: string;
  variant?: string;
  date?: string;
}

export interface GetLeaderboard {
  t: "leaderboard";
  format?: string;
  variant?: string;
  date?: string;
  offset?: number;
  limit?: number;
  period?: string;
}

export interface GetRecord {
  t: "record";
  race: string;
}

export interface GetStats {
  t: "stats";
}

export interface Forget {
  t: "forget";
}

export interface Readmit {
  t: "readmit";
  player: string;
}

export interface Hold {
  t: "hold";
  held?: boolean;
}

export interface EndNight {
  t: "end_night";
}

export interface Link {
  t: "link";
}

export interface SignOut {
  t: "sign_out";
}

export interface Quick {
  t: "quick";
  variant?: string;
  format?: string;
}

export interface GetRooms {
  t: "rooms";
}

export interface GetRatings {
  t: "ratings";
  format?: string;
  offset?: number;
  limit?: number;
}

export interface GetRoomRatings {
  t: "room_ratings";
}

export interface GetRatingHistory {
  t: "rating_history";
  format?: string;
}

export interface Say {
  t: "say";
  text: string;
}

export interface React {
  t: "react";
  reaction: string;
}

export interface GetDeck {
  t: "deck";
  seed: string;
}

export interface Analyse {
  t: "analyse";
  race: string;
}

export interface GetQr {
  t: "qr";
  text: string;
}

export type Request =
  | Hello
  | Ping
  | Create
  | Join
  | Watch
  | Ready
  | Configure
  | AddBot
  | Remove
  | HandOver
  | Start
  | Move
  | Resign
  | End
  | Leave
  | Rematch
  | Spectate
  | GetHint
  | Daily
  | GetDailyInfo
  | GetLeaderboard
  | GetRecord
  | GetStats
  | Forget
  | Readmit
  | Hold
  | EndNight
  | Link
  | SignOut
  | Quick
  | GetRooms
  | GetRatings
  | GetRoomRatings
  | GetRatingHistory
  | Say
  | React
  | GetDeck
  | Analyse
  | GetQr;

/** A request that enters a room. */
export type Entrance = Create | Daily | Join | Quick | Watch;

type OtherNames = { hello: "welcome"; ping: "pong"; link: "link_code"; analyse: "analysis" };

/** The answer to a request, where the page reads it. Most have their request's name. */
export type Answer<R extends Request> = R extends Entrance
  ? Named<"room">
  : R["t"] extends keyof OtherNames
    ? Named<OtherNames[R["t"]]>
    : Named<Extract<R["t"], Message["t"]>>;
