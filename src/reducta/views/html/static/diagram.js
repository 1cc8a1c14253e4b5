// A line diagram whose nodes, when chosen, show their students and traits.

const SMALLEST_SCALE = 0.8; // a diagram that would have to shrink further scrolls instead
const CLEARANCE = 24; // pixels between a circle and the panel

class LineDiagram extends HTMLElement {
  connectedCallback() {
    const picture = this.querySelector("svg");
    picture.style.setProperty("--least", `${SMALLEST_SCALE * picture.viewBox.baseVal.width}px`);
    const frame = picture.parentElement;
    frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
    // Phones and Macs hide scroll bars.
    const hint = this.querySelector(".sideways");
    new ResizeObserver(() => (hint.hidden = frame.scrollWidth <= frame.clientWidth)).observe(frame);
    this.panel = this.querySelector(".chosen");
    // On the document, as the panel stays in view when the focus has moved on.
    this.onKey = (event) => event.key === "Escape" && this.choose(null);
    document.addEventListener("keydown", this.onKey);
    for (const node of this.querySelectorAll(".node")) {
      node.setAttribute("tabindex", 0);
      node.setAttribute("role", "button");
      node.setAttribute("aria-pressed", false);
      node.addEventListener("click", () => this.choose(node));
      node.addEventListener("focus", () => this.uncover(node));
      node.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.choose(node);
      });
    }
  }

  disconnectedCallback() {
    document.removeEventListener("keydown", this.onKey);
  }

  choose(chosen) {
    for (const node of this.querySelectorAll(".node")) {
      node.setAttribute("aria-pressed", node === chosen);
    }
    for (const part of this.panel.children) {
      part.hidden = part.dataset.detail !== chosen?.dataset.node;
    }
    this.panel.tabIndex = chosen ? 0 : -1; // so that the keyboard can scroll a long list
    if (chosen) this.uncover(chosen);
  }

  // The panel sticks to the foot of the window, so the page scrolls until the circle is above it.
  uncover(node) {
    const circle = node.querySelector("circle").getBoundingClientRect();
    const overlap = circle.bottom + CLEARANCE - (innerHeight - this.panel.offsetHeight);
    if (this.panel.offsetHeight && overlap > 0) scrollBy({ top: overlap, behavior: "instant" });
  }
}

customElements.define("line-diagram", LineDiagram);
