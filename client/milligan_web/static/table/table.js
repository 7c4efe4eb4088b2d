/** Draws a position. Cards keep their elements from one position to the next, and glide. */

import { make, motionAllowed, setText } from "../dom.js";
import { COLUMNS, cardsOf, foundationFor, RANKS, SUITS } from "../net/moves.js";
import { cardName, plural, suitName } from "../words.js";
import { makeCard, suitIcon } from "./cards.js";
import { CARD_RATIO, FOUNDATIONS, fanOut, layOut, SMALL_CARD } from "./layout.js";

/** @import {Position} from "../net/protocol.js" */
/** @import {Spot} from "./layout.js" */
/** @typedef {{group: HTMLElement, slot: HTMLElement, cards: HTMLElement[]}} Pile */

const GLIDE_MS = 170;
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
  #floor = make("div", "floor");

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.layout = layOut(0, 0);
    for (const name of ["d", "r", ...FOUNDATIONS, ...COLUMNS]) this.#addPile(name);
    element.append(this.#floor);
    new ResizeObserver(() => this.#arrange({ animate: false })).observe(element);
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

  /** @param {string} name @param {number} [count] */
  focus(name, count = 1) {
    const { cards, slot } = this.pile(name);
    const card = name[0] === "f" ? null : cards.at(-Math.min(Math.max(count, 1), cards.length));
    (card ?? slot).focus();
  }

  /**
   * @param {Position} position
   * @param {{game: string, hasReserve: boolean}} options cards glide only within one `game`
   */
  show(position, { game, hasReserve }) {
    if (position === this.#position && game === this.#game) return;
    const focus = this.locate(document.activeElement);
    const animate = game === this.#game && motionAllowed();
    this.#position = position;
    this.#game = game;
    const reserveOpen = hasReserve && !position.rows_left;
    this.pile("r").group.hidden = !reserveOpen;
    this.pile("d").group.hidden = reserveOpen;
    this.#sortCards();
    this.#label();
    this.#arrange({ animate });
    const focused = focus?.pile === "d" && reserveOpen ? "r" : focus?.pile;
    if (focused && this.locate(document.activeElement)?.pile !== focused) this.focus(focused);
  }

  /** Light up the cards in hand and where they may go.
   * @param {{source: string, count: number} | null} held @param {string[]} targets */
  highlight(held, targets) {
    const lifted = held ? this.pile(held.source).cards.slice(-held.count) : [];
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
    let lowest = 0;
    /** @type {{card: HTMLElement, from: Spot, order: number}[]} */
    const moved = [];
    for (const [name, { cards, slot }] of this.#piles) {
      const { spots, strip } = fanOut(this.layout, name, cards.length);
      place(slot, this.layout.slots[name]);
      for (const [index, card] of cards.entries()) {
        const [from, spot] = [this.spotOf(card), spots[index]];
        // Cards bound for the foundations leave one by one, lowest first; a deal, left to right.
        const order = name[0] === "f" ? index + 1 : this.#spots.has(card) ? 0 : Number(name) || 0;
        if (from.x !== spot.x || from.y !== spot.y) moved.push({ card, from, order });
        this.#spots.set(card, spot);
        place(card, spot);
        card.style.zIndex = `${index + 1}`;
        card.style.setProperty("--strip", `${card === cards.at(-1) ? spot.width : strip}px`);
        lowest = Math.max(lowest, spot.y + spot.width * CARD_RATIO);
      }
    }
    this.#floor.style.height = `${Math.floor(lowest)}px`;
    if (!animate) return;
    const queue = moved.filter(({ order }) => order).sort((a, b) => a.order - b.order);
    for (const flight of moved) {
      const delay = Math.max(queue.indexOf(flight), 0) * Math.min(22, 700 / queue.length);
      glide(flight.card, flight.from, this.spotOf(flight.card), delay);
    }
  }
}

/** @param {HTMLElement} element @param {Spot} spot */
function place(element, { x, y, width }) {
  element.style.translate = `${x}px ${y}px`;
  element.style.setProperty("--width", `${width}px`);
  element.classList.toggle("small", width < SMALL_CARD);
}

/** @param {HTMLElement} card @param {Spot} from @param {Spot} to @param {number} delay */
function glide(card, from, to, delay) {
  const layer = Number(card.style.zIndex);
  // A column that only closes up stays under the cards that are landing on it.
  const zIndex = from.x === to.x ? layer : IN_FLIGHT + layer;
  const start = { translate: `${from.x}px ${from.y}px`, scale: from.width / to.width };
  card.animate(
    [
      { ...start, zIndex: delay ? IN_FLIGHT - layer : zIndex },
      { zIndex, offset: 0.01 },
      { translate: `${to.x}px ${to.y}px`, scale: 1, zIndex },
    ],
    { duration: GLIDE_MS, delay, easing: "ease-out", fill: "backwards" },
  );
}
