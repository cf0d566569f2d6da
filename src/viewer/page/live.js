/** @typedef {Record<string, number>} Edits */
/** @typedef {{start?: Edits, fields?: Edits, place?: Placement}} Change */

/** Turns clicks, drags and edits into requests for a new run, and shows what comes back. */
class LiveSession {
  /**
   * @param {PageData} data
   * @param {Player} player
   * @param {Arena|null} arena
   */
  constructor(data, player, arena) {
    this.player = player;
    this.stateNames = data.state_names;
    /** @type {LiveRun} The last good run, which every change starts from. */
    this.run = {...data, episode: player.replay.episode};
    /** @type {Change|null} What has changed since the request in flight was sent. */
    this.waiting = null;
    this.isBusy = false;

    const fieldNames = data.fields.map(([name]) => name);
    this.startForm = new NumberForm('start-form', this.stateNames, this.editor('start'));
    this.fieldForm = new NumberForm('field-form', fieldNames, this.editor('fields'));
    this.fillForms();

    const frame = player.replay.frames[0];
    if (arena && frame.marker) this.placeStartOnClick(arena);
    if (arena && frame.goal) this.placeGoalOnDrag(arena);
    byId('hint').textContent = [
      frame?.marker ? 'Click to place the start. ' : '',
      frame?.goal ? 'Drag the goal. ' : '',
      'Edit a number and press Enter.',
    ].join('');
    byId('live').hidden = false;
  }

  /**
   * @param {'start'|'fields'} part
   * @returns {(name: string, text: string) => void}
   */
  editor(part) {
    return (name, text) => {
      const value = parseNumber(text);
      if (isKnown(value)) {
        this.submit({[part]: {...this.waiting?.[part], [name]: value}});
      } else {
        byId('error').textContent = `${name} is "${text}", but must be a finite number`;
        this.fillForms();
      }
    };
  }

  /** @param {Arena} arena */
  placeStartOnClick({chart}) {
    chart.surface.classList.add('placeable');
    chart.canvas.addEventListener('click', (event) => {
      this.submit({place: {handle: 'marker', ...chart.locate(event)}});
    });
  }

  /** @param {Arena} arena */
  placeGoalOnDrag(arena) {
    arena.chart.surface.append(arena.goalHandle);
    onDrag(arena.goalHandle, (event) => {
      arena.isHeld = true;
      this.submit({place: {handle: 'goal', ...arena.chart.locate(event)}});
    });
    arena.goalHandle.addEventListener('lostpointercapture', () => {
      arena.isHeld = false;
      arena.refit();
    });
  }

  /**
   * Keeps one request in flight. Changes made meanwhile go together in the next.
   * @param {Change} change
   */
  async submit(change) {
    this.waiting = {...this.waiting, ...change};
    if (this.isBusy) return;
    this.setBusy(true);
    while (this.waiting) {
      const next = this.waiting;
      this.waiting = null;
      await this.rerun(next);
    }
    this.fillForms();
    this.setBusy(false);
  }

  /** @param {Change} change */
  async rerun({start, fields, place}) {
    // JSON cannot carry an infinite field, and the server keeps any that is left out.
    const knownFields = this.run.fields.filter(([, value]) => isKnown(value));
    const answer = await requestRun({
      start: this.stateNames.map((name, i) => start?.[name] ?? this.run.episode.start[i]),
      fields: {...Object.fromEntries(knownFields), ...fields},
      place,
    });
    byId('error').textContent = 'error' in answer ? answer.error : '';
    if ('error' in answer) return;
    this.run = answer;
    showHeadlines(answer);
    this.player.show(new Replay(answer.episode));
    if (start || place?.handle === 'marker') this.player.restart();
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    this.isBusy = isBusy;
    setAttributes(byId('replay'), {'aria-busy': `${isBusy}`});
  }

  fillForms() {
    this.startForm.show(this.run.episode.start);
    this.fieldForm.show(this.run.fields.map(([, value]) => value));
  }
}

/**
 * @param {{start: Value[], fields: Record<string, Value>, place?: Placement}} request
 * @returns {Promise<LiveRun|{error: string}>}
 */
async function requestRun(request) {
  try {
    const headers = {'Content-Type': 'application/json'};
    const response = await fetch('run', {method: 'POST', headers, body: JSON.stringify(request)});
    return await response.json();
  } catch {
    return {error: 'No answer from the server. Is "cem view" still running?'};
  }
}
