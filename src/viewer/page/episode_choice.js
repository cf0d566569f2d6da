/**
 * Fills the group and episode menus, and plays what they choose.
 * @param {PageData} data
 * @param {Player} player
 */
function offerEpisodes({groups}, player) {
  const groupMenu = controlById('group');
  const episodeMenu = controlById('episode');
  const episodes = () => groups[Number(groupMenu.value)].episodes;
  const showChosen = () => player.show(new Replay(episodes()[Number(episodeMenu.value)]));
  const listEpisodes = () => {
    fillMenu(episodeMenu, episodes().map(describeEpisode), Number(episodeMenu.value));
  };

  fillMenu(groupMenu, groups.map(({label}) => label), groups.length - 1);
  listEpisodes();
  byId('group-choice').hidden = groups.length === 1;
  byId('episode-choice').hidden = false;

  // Groups hold the same episodes, so keeping the episode and the time compares like with like.
  groupMenu.addEventListener('change', () => {
    listEpisodes();
    showChosen();
  });
  episodeMenu.addEventListener('change', () => {
    showChosen();
    player.seek(0);
  });
}

/**
 * @param {HTMLElement} menu
 * @param {string[]} labels
 * @param {number} chosen
 */
function fillMenu(menu, labels, chosen) {
  menu.replaceChildren(...labels.map((label, i) => new Option(label, `${i}`, false, i === chosen)));
}

/** @param {Episode} episode */
function describeEpisode({index, cost, violation, success}) {
  const outcome = success === null ? [] : [success ? 'success' : 'failure'];
  if (violation !== 0) outcome.push('violation');
  return [`#${index}`, `cost ${formatNumber(cost, 5)}`, ...outcome].join(' · ');
}
