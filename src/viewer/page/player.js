const FRAME_MS = 1000 / 30;
/** Keeps a display refresh that comes slightly early from being skipped. */
const FRAME_SLACK_MS = 3;
const SECONDS_BEFORE_LOOPING = 1;

/** @typedef {{show(replay: Replay): void, drawStep(step: number): void}} View */

/** The playback clock and its controls. It keeps every view on the same replay and step. */
class Player {
  /** @param {Replay} replay */
  constructor(replay) {
    this.replay = replay;
    /** @type {View[]} */
    this.views = [];
    /** In steps. It runs past the end during the rest before looping. */
    this.clock = 0;
    this.isPlaying = false;
    this.lastFrameMs = 0;
    this.frameRequest = 0;

    const scrubber = controlById('scrubber');
    scrubber.addEventListener('input', () => this.scrubTo(Number(scrubber.value)));
    byId('play').addEventListener('click', () => this.setPlaying(!this.isPlaying));
    this.restart();
  }

  get step() {
    return Math.min(this.clock, this.replay.lastStep);
  }

  /**
   * Changes the replay and keeps the time.
   * @param {Replay} replay
   */
  show(replay) {
    this.replay = replay;
    setAttributes(byId('scrubber'), {max: replay.lastStep});
    for (const view of this.views) view.show(replay);
    this.seek(this.step);
  }

  restart() {
    this.seek(0);
    this.setPlaying(!matchMedia('(prefers-reduced-motion: reduce)').matches);
  }

  /** @param {number} step */
  scrubTo(step) {
    this.setPlaying(false);
    this.seek(step);
  }

  /** @param {number} clock */
  seek(clock) {
    this.clock = clock;
    controlById('scrubber').value = `${this.step}`;
    byId('time').textContent = this.replay.describeTime(this.step);
    for (const view of this.views) view.drawStep(this.step);
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    byId('play').textContent = isPlaying ? 'Pause' : 'Play';
    cancelAnimationFrame(this.frameRequest);
    this.lastFrameMs = performance.now();
    if (isPlaying) this.animate(this.lastFrameMs);
  }

  /** @param {number} nowMs */
  animate(nowMs) {
    this.frameRequest = requestAnimationFrame((ms) => this.animate(ms));
    const elapsedMs = nowMs - this.lastFrameMs;
    if (elapsedMs < FRAME_MS - FRAME_SLACK_MS) return;
    this.lastFrameMs = nowMs;
    const stepsPerSecond = this.replay.stepsPerSecond * Number(controlById('speed').value);
    const clock = this.clock + stepsPerSecond * elapsedMs / 1000;
    this.seek(clock < this.replay.lastStep + stepsPerSecond * SECONDS_BEFORE_LOOPING ? clock : 0);
  }
}
