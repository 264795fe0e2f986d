// Lets the legend colour and highlight Bokeh's dots.
function connectLegend(dots, mappers) {
  const source = dots.data_source;

  function highlight(pressed) {
    for (const button of document.querySelectorAll(".legend button")) {
      button.ariaPressed = button === pressed;
    }
    const codes = pressed ? source.data[`${pressed.parentNode.dataset.kind}_code`] : [];
    source.selected.indices = [...codes.keys()].filter((row) => codes[row] === +pressed.value);
  }

  function colorBy(kind) {
    for (const legend of document.querySelectorAll(".legend")) {
      legend.hidden = legend.dataset.kind !== kind;
    }
    for (const glyph of [dots.glyph, dots.selection_glyph, dots.nonselection_glyph]) {
      glyph.fill_color = { field: `${kind}_code`, transform: mappers[kind] };
    }
  }

  for (const button of document.querySelectorAll(".legend button")) {
    button.onclick = () => highlight(button.ariaPressed === "true" ? null : button);
  }
  for (const choice of document.querySelectorAll(".switch input")) {
    choice.onchange = () => colorBy(choice.value);
  }
  document.body.classList.add("ready");
}
