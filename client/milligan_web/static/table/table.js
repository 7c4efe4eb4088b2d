/** Draws a position. Cards keep their elements from one position to the next, and glide. */

import { make, motionAllowed, setText } from "../dom.js";
import { COLUMNS, cardsOf, foundationFor, RANKS, SUITS } from "../net/moves.js";
import { cardName, plural, suitName } from "../words.js";
import { looksLikeRun, makeCard, suitIcon } from "./cards.js";
import { CARD_RATIO, FOUNDATIONS, fanOut, layOut, SMALL_CARD, THINNEST_STRIP } from "./layout.js";

/** @import {Input, Position} from "../net/moves.js" */
/** @import {Spot} from "./layout.js" */
/** @typedef {{group: HTMLElement, slot: HTMLElement, cards: HTMLElement[]}} Pile */

const GLIDE_MS = 170;
/** The last cards of a win take their time, and leave one by one over `HOMECOMING_MS`. */
const FLIGHT_HOME_MS = 520;
const HOMECOMING_MS = 900;
const IN_FLIGHT = 200;

/** @type {Position} */
export const UNDEALT = {
  columns: COLUMNS.map(() => []),
  foundations: FOUNDATIONS.map(() => 0),
  reserve: [],
  rows_left: 13,
};

/** @param {string} foundation */
const suitOf = (foundation) => SUITS[Number(foundation[1]) >> 1];

/** @param {Position} position @param {string} pile */
function namesIn(position, pile) {
  if (pile === "d") return [];
  if (pile[0] !== "f") return cardsOf(position, pile);
  const ranks = RANKS.slice(0, position.foundations[Number(pile[1])]);
  return [...ranks].map((rank) => rank + suitOf(pile));
}

export class Table {
  /** By name: `d`, `r`, `f0` to `f7`, and `1` to `8`. @type {Map<string, Pile>} */
  #piles = new Map();
  /** @type {WeakMap<HTMLElement, Spot>} */
  #spots = new WeakMap();
  #position = UNDEALT;
  #game = "";
  /** The card of a crowded column around which it is spread. @type {HTMLElement | undefined} */
  #unfolded;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.layout = layOut(0, 0);
    for (const name of ["d", "r", ...FOUNDATIONS, ...COLUMNS]) this.#addPile(name);
    element.classList.add("table");
    new ResizeObserver(() => this.#arrange({ animate: false })).observe(element);
  }

  /** Whether a dialog lies over it. */
  get isCovered() {
    const dialogs = [...document.querySelectorAll("dialog[open]")];
    return dialogs.some((dialog) => !dialog.contains(this.element));
  }

  /** @param {string} name */
  pile(name) {
    return /** @type {Pile} */ (this.#piles.get(name === "f" ? "f0" : name));
  }

  /** The pile that an element is in, and how many cards lie from it to the pile's exposed end.
   * @param {EventTarget | null} target */
  locate(target) {
    if (!(target instanceof Node)) return null;
    for (const [name, { group, cards }] of this.#piles) {
      if (!group.contains(target)) continue;
      const index = cards.findIndex((card) => card.contains(target));
      return { pile: name[0], count: index < 0 ? 0 : cards.length - index };
    }
    return null;
  }

  /** The card that lies at a point of the window. One that is gliding counts as landed.
   * @param {{clientX: number, clientY: number}} point */
  cardAt({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    const cards = ["r", ...COLUMNS].flatMap((name) => this.pile(name).cards);
    const found = cards.findLast((card) => {
      const { x, y, width } = this.spotOf(card);
      const [across, down] = [clientX - left - x, clientY - top - y];
      return across >= 0 && across <= width && down >= 0 && down <= width * CARD_RATIO;
    });
    return found ?? null;
  }

  /** Spread a crowded column around one of its cards. @param {string} name @param {number} count */
  unfold(name, count) {
    const card = this.pile(name).cards.at(-count);
    if (!card?.matches(".folded:not(.dragged)")) return;
    this.#unfolded = card;
    this.#arrange({ animate: motionAllowed() });
  }

  /** @param {string} name @param {number} [count] */
  focus(name, count = 1) {
    const { cards, slot } = this.pile(name);
    const card = name[0] === "f" ? null : cards.at(-Math.min(Math.max(count, 1), cards.length));
    if (card) this.unfold(name, count);
    (card ?? slot).focus({ preventScroll: true });
  }

  /**
   * @param {Position} position
   * @param {{game: string, hasReserve: boolean, sprint: boolean}} options
   *   cards glide only within one `game`
   */
  show(position, { game, hasReserve, sprint }) {
    if (position === this.#position && game === this.#game) return;
    const focus = this.locate(document.activeElement);
    const animate = game === this.#game && motionAllowed();
    this.#position = position;
    this.#game = game;
    this.#unfolded = undefined;
    const reserveOpen = hasReserve && !position.rows_left;
    this.pile("r").group.hidden = !reserveOpen;
    this.pile("d").group.hidden = reserveOpen || sprint;
    this.#sortCards();
    this.#label();
    this.#mark(sprint);
    this.#arrange({ animate });
    const focused = focus?.pile === "d" && reserveOpen ? "r" : focus?.pile;
    if (focused && this.locate(document.activeElement)?.pile !== focused) this.focus(focused);
  }

  /** Light up the cards in hand and where they may go.
   * @param {{source: string, count: number} | null} held @param {string[]} targets */
  highlight(held, targets) {
    const lifted = held ? this.pile(held.source).cards.slice(-held.count) : [];
    if (held) this.unfold(held.source, held.count);
    const card = lifted.at(-1)?.dataset.card;
    const home = card && `f${foundationFor(this.#position, card)}`;
    for (const [name, { cards, slot }] of this.#piles) {
      const open = targets.includes(name[0]) && (name[0] !== "f" || name === home);
      for (const element of [slot, ...cards]) {
        element.classList.toggle("picked", lifted.includes(element));
        element.classList.toggle("target", open && element === (cards.at(-1) ?? slot));
      }
    }
  }

  /** Mark the cards, or the stock, whose moves wait for the server. @param {Input[]} inputs */
  markWaiting(inputs) {
    const waiting = inputs.map(({ move, card }) => {
      if (move === "d") return this.pile("d").slot;
      return this.#piles.get(move[0])?.cards.at(card?.depth ?? -1);
    });
    for (const { cards, slot } of this.#piles.values()) {
      for (const part of [slot, ...cards]) part.classList.toggle("waiting", waiting.includes(part));
    }
  }

  /** Let go of dragged cards, so that they glide from there to wherever they belong.
   * @param {HTMLElement[]} cards @param {number} dx @param {number} dy @param {() => void} move */
  drop(cards, dx, dy, move) {
    for (const card of cards) {
      const spot = this.spotOf(card);
      this.#spots.set(card, { ...spot, x: spot.x + dx, y: spot.y + dy });
    }
    move();
    this.#arrange({ animate: motionAllowed() });
  }

  /** @param {HTMLElement} card */
  spotOf(card) {
    return this.#spots.get(card) ?? this.layout.slots.d;
  }

  /** @param {string} name @param {number} count */
  shake(name, count) {
    if (!motionAllowed()) return;
    const transform = [0, -4, 4, -2, 0].map((x) => `translateX(${x}px)`);
    for (const card of this.pile(name).cards.slice(-count)) card.animate({ transform }, 220);
  }

  /** @param {string} name */
  #addPile(name) {
    const slot = make("button", "slot");
    const group = make("div", "pile", slot);
    group.dataset.pile = name;
    if (name[0] === "f") {
      slot.append(suitIcon(suitOf(name)));
      slot.tabIndex = name === "f0" ? 0 : -1;
    } else if (name !== "d") {
      group.role = "group";
      group.ariaLabel = name === "r" ? "Reserve" : `Column ${name}`;
      slot.ariaLabel = `${group.ariaLabel}, empty`;
      if (name === "r") slot.append("Reserve");
    }
    if (name.length === 1 || name === "f0") slot.dataset.key = name[0];
    this.#piles.set(name, { group, slot, cards: [] });
    this.element.append(group);
  }

  /** Hand the cards that left each pile to the piles that gained them. */
  #sortCards() {
    /** @type {HTMLElement[]} */
    const loose = [];
    for (const [name, { cards }] of this.#piles) {
      const names = namesIn(this.#position, name);
      const changed = cards.findIndex((card, index) => card.dataset.card !== names[index]);
      if (changed >= 0) loose.push(...cards.splice(changed));
    }
    for (const [name, { cards, group }] of this.#piles) {
      for (const wanted of namesIn(this.#position, name).slice(cards.length)) {
        const found = loose.findIndex((card) => card.dataset.card === wanted);
        const card = found < 0 ? makeCard(wanted) : loose.splice(found, 1)[0];
        card.inert = name[0] === "f";
        cards.push(group.appendChild(card));
      }
    }
    for (const card of loose) card.remove();
  }

  /** Make long columns readable: where each run begins, and what the foundations need next.
   * @param {boolean} wanted */
  #mark(wanted) {
    const { foundations } = this.#position;
    const next = FOUNDATIONS.map((name, index) => RANKS[foundations[index]] + suitOf(name));
    for (const [name, { cards }] of this.#piles) {
      const names = wanted && name[0] !== "f" ? namesIn(this.#position, name) : [];
      for (const [index, { classList }] of cards.entries()) {
        const [under, card] = [names[index - 1], names[index]];
        classList.toggle("next", next.includes(card));
        classList.toggle("breaks", Boolean(under && card) && !looksLikeRun(under, card));
      }
    }
  }

  #label() {
    const rows = Math.min(this.#position.rows_left, 12);
    const stock = this.pile("d").slot;
    stock.classList.toggle("stock", rows > 0);
    stock.ariaLabel = rows ? `Deal, ${plural(rows, "row")} left` : "The stock is empty";
    setText(stock, rows ? `${rows}` : "Empty");
    for (const [name, { cards, slot }] of this.#piles) {
      const top = cards.at(-1)?.dataset.card;
      if (name[0] === "f") {
        slot.ariaLabel = `Foundation: ${top ? cardName(top) : `no ${suitName(suitOf(name))} yet`}`;
      } else {
        slot.tabIndex = top ? -1 : 0;
        slot.ariaHidden = top ? "true" : null;
        for (const card of cards) card.tabIndex = card === cards.at(-1) ? 0 : -1;
      }
    }
  }

  /** @param {{animate: boolean}} options */
  #arrange({ animate }) {
    this.layout = layOut(this.element.clientWidth, this.element.clientHeight);
    this.element.style.setProperty("--spread", `${this.layout.reserveSpread}px`);
    /** @type {{card: HTMLElement, from: Spot, order: number}[]} */
    const moved = [];
    for (const [name, { cards, slot }] of this.#piles) {
      const names = namesIn(this.#position, name);
      const joints = cards.map((card, index) => ({
        breaks: !index || !looksLikeRun(names[index - 1], names[index]),
        parted: card.matches(".breaks"),
      }));
      const focus = this.#unfolded ? cards.indexOf(this.#unfolded) : -1;
      const spots = fanOut(this.layout, name, joints, focus < 0 ? undefined : focus);
      place(slot, this.layout.slots[name]);
      for (const [index, card] of cards.entries()) {
        const [from, spot] = [this.spotOf(card), spots[index]];
        // Cards bound for the foundations leave one by one, lowest first; a deal, left to right.
        const order = name[0] === "f" ? index + 1 : this.#spots.has(card) ? 0 : Number(name) || 0;
        if (from.x !== spot.x || from.y !== spot.y) moved.push({ card, from, order });
        this.#spots.set(card, spot);
        place(card, spot);
        card.style.zIndex = `${index + 1}`;
        card.style.setProperty("--strip", `${card === cards.at(-1) ? spot.width : spot.strip}px`);
        card.classList.toggle("folded", COLUMNS.includes(name) && spot.strip < THINNEST_STRIP);
      }
    }
    if (!animate) return;
    const queue = moved.filter(({ order }) => order).sort((a, b) => a.order - b.order);
    const won = this.#position.foundations.every((height) => height === RANKS.length);
    const interval = won
      ? Math.min(90, HOMECOMING_MS / queue.length)
      : Math.min(22, 700 / queue.length);
    for (const flight of moved) {
      const delay = Math.max(queue.indexOf(flight), 0) * interval;
      glide(flight.card, flight.from, this.spotOf(flight.card), delay, won);
    }
  }
}

/** @param {HTMLElement} element @param {Spot} spot */
function place(element, { x, y, width }) {
  element.style.translate = `${x}px ${y}px`;
  element.style.setProperty("--width", `${width}px`);
  element.classList.toggle("small", width < SMALL_CARD);
}

/** @param {HTMLElement} card @param {Spot} from @param {Spot} to @param {number} delay
 * @param {boolean} flourish */
function glide(card, from, to, delay, flourish) {
  const layer = Number(card.style.zIndex);
  // A column that only closes up stays under the cards that are landing on it.
  const zIndex = from.x === to.x ? layer : IN_FLIGHT + layer;
  const start = { translate: `${from.x}px ${from.y}px`, scale: from.width / to.width };
  const swoop = `${(from.x + to.x) / 2}px ${Math.max(from.y, to.y) + 2 * from.width}px`;
  card.animate(
    [
      { ...start, zIndex: delay ? IN_FLIGHT - layer : zIndex },
      { zIndex, offset: 0.01 },
      ...(flourish ? [{ translate: swoop, scale: 1.5 * start.scale, rotate: "-24deg" }] : []),
      { translate: `${to.x}px ${to.y}px`, scale: 1, zIndex },
    ],
    {
      duration: flourish ? FLIGHT_HOME_MS : GLIDE_MS,
      delay,
      easing: "ease-out",
      fill: "backwards",
    },
  );
}
