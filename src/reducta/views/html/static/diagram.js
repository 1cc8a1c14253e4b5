// A line diagram whose nodes, when chosen, show their students and traits.

const SMALLEST_SCALE = 0.8; // a diagram that would have to shrink further scrolls instead

class LineDiagram extends HTMLElement {
  connectedCallback() {
    const picture = this.querySelector("svg");
    picture.style.setProperty("--least", `${SMALLEST_SCALE * picture.viewBox.baseVal.width}px`);
    const frame = picture.parentElement;
    frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
    // Phones and Macs hide scroll bars.
    const hint = this.querySelector(".sideways");
    new ResizeObserver(() => (hint.hidden = frame.scrollWidth <= frame.clientWidth)).observe(frame);
    for (const node of this.querySelectorAll(".node")) {
      node.setAttribute("tabindex", 0);
      node.setAttribute("role", "button");
      node.setAttribute("aria-pressed", false);
      node.addEventListener("click", () => this.choose(node));
      node.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.choose(node);
      });
    }
  }

  choose(chosen) {
    for (const node of this.querySelectorAll(".node")) {
      node.setAttribute("aria-pressed", node === chosen);
    }
    for (const part of this.querySelector(".chosen").children) {
      part.hidden = part.dataset.detail !== chosen.dataset.node;
    }
  }
}

customElements.define("line-diagram", LineDiagram);
