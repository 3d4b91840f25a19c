// Renders each formula with KaTeX. An invalid formula is shown in red, with the class katex-error.
document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll(".math")) {
    const displayMode = element.tagName === "DIV";
    try {
      element.innerHTML = katex.renderToString(element.textContent, { displayMode });
    } catch (error) {
      element.classList.add("katex-error");
      element.title = error.message;
    }
  }
});
