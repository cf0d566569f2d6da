// The build joins the scripts in alphabetical order, so nothing may run until all are read.
document.addEventListener('DOMContentLoaded', () => {
  /** @type {PageData} */
  const data = JSON.parse(byId('data').textContent ?? '');
  document.title = byId('title').textContent = data.title;
  showHeadlines(data);
  showReplay(data);
  showStatistics(data);
  showFacts('fields', data.fields.map(([name, value]) => [name, formatNumber(value, 7)]));
  byId('model').hidden = data.live || data.fields.length === 0;
});

/** @param {PageData|LiveRun} run */
function showHeadlines({summary, notes}) {
  showFacts('summary', summary);
  byId('notes').replaceChildren(...notes.map((note) => html('li', {}, note)));
}

/** @param {PageData} data */
function showReplay(data) {
  const episode = data.groups.at(-1)?.episodes[0];
  byId('replay').hidden = !episode;
  if (!episode) return;

  const player = new Player(new Replay(episode));
  const arena = episode.frames ? new Arena(player) : null;
  player.views.push(new Caption(), ...addTimePlots(data, player));
  if (arena) player.views.push(arena);
  player.show(player.replay);

  if (data.live) {
    new LiveSession(data, player, arena);
  } else {
    offerEpisodes(data, player);
  }
}
