/** Short tones, made on the spot. This is loaded only for a player who has asked for sound. */

/** Each is its notes, in semitones above A4. */
const TUNES = {
  count: [3],
  go: [15, 15],
  up: [19],
  ahead: [7, 12],
  behind: [7, 2],
  finish: [10, 10, 5],
  win: [3, 7, 10, 15, 19],
};
const NOTE_SECONDS = 0.1;

/** @typedef {keyof typeof TUNES} Tune */

const audio = new AudioContext();
// A browser keeps the page silent until it is touched.
for (const type of ["pointerup", "keydown"]) addEventListener(type, () => audio.resume());

/** @param {Tune} tune */
export function play(tune) {
  if (audio.state !== "running") return;
  for (const [index, note] of TUNES[tune].entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (note / 12) });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.18, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 2 * NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 2 * NOTE_SECONDS);
  }
}
