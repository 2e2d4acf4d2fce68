// One gesture does one thing. What follows it too closely was meant for what was on screen before.

const PAUSE_MS = 500;
let waitedFor = 0;

// The time after a change of the screen in which no key or click decides anything.
export class Pause {
  #until = 0;

  get isOn() {
    return performance.now() < this.#until;
  }

  start() {
    this.#until = performance.now() + PAUSE_MS;
  }

  end() {
    this.#until = 0;
  }

  async through(work) {
    this.#until = Infinity;
    try {
      return await work;
    } finally {
      this.start();
    }
  }
}

// For a read that a dialog waits for. Text that is typed ahead must not run as commands.
export async function withoutKeys(reading) {
  waitedFor += 1;
  try {
    return await reading;
  } finally {
    waitedFor -= 1;
  }
}

export function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button:not(.repeatable), [role=option]")) drop(event);
}, true);

addEventListener("keydown", (event) => {
  const isHeld = event.repeat && event.key === "Enter" && !event.target.matches?.("textarea");
  const isTypedAhead = waitedFor && !event.ctrlKey && !event.metaKey;
  if (isHeld || isTypedAhead) drop(event);
}, true);
