/** A labelled input for each of a list of named numbers. */
class NumberForm {
  /**
   * @param {string} id
   * @param {string[]} names
   * @param {(name: string, text: string) => void} onEdit
   */
  constructor(id, names, onEdit) {
    this.inputs = names.map((name) => {
      const input = html('input', {name, autocomplete: 'off', spellcheck: 'false'});
      input.addEventListener('change', () => {
        input.defaultValue = input.value;
        onEdit(name, input.value);
      });
      byId(id).append(html('label', {}, html('span', {title: name}, name), input));
      return input;
    });
  }

  /** @param {Value[]} values In the order of the names. */
  show(values) {
    this.inputs.forEach((input, i) => {
      const isBeingTyped = input.value !== input.defaultValue;
      if (!isBeingTyped) input.value = input.defaultValue = formatNumber(values[i], 7);
    });
  }
}
