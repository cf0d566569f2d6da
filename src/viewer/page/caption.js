/** The line under the playback controls: what the lines mean, and how the cost adds up. */
class Caption {
  /** @param {Replay} replay */
  show({frames, episode: {plans, cost, final_cost, violation}}) {
    const past = legendEntries([['trail', 'trail'], ['route', 'still to come']]);
    const future = legendEntries([['plan', 'plan'], ['elite', 'elite rollouts']]);
    byId('legend').replaceChildren(...(frames[0]?.marker ? past : []), ...(plans ? future : []));

    const atEnd = final_cost === 0 ? '' : `, including a final cost of ${formatNumber(final_cost)}`;
    const broken = violation === 0 ? '' : `; violation ${formatNumber(violation, 3)}`;
    byId('cost').textContent = `Episode cost ${formatNumber(cost)}${atEnd}${broken}`;
  }

  drawStep() {}
}
