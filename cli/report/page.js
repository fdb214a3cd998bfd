// Makes the button of each figure in a report download that figure as an SVG file.
for (const figure of document.querySelectorAll("figure")) {
  const button = figure.querySelector("button");
  const svg = figure.querySelector("svg");
  if (!button || !svg) continue;
  button.addEventListener("click", () => {
    const link = document.createElement("a");
    const markup = new XMLSerializer().serializeToString(svg);
    link.href = `data:image/svg+xml,${encodeURIComponent(markup)}`;
    link.download = button.value;
    link.click();
  });
}
