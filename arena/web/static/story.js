// The story beside the table: every scene so far in words, the latest first.
"use strict";

class Story {
  // `more` returns extra content for a scene, and `onpick` handles a click on one.
  constructor({ more, onpick } = {}) {
    Object.assign(this, { more, onpick, node: put(one(".story")), entries: [] });
  }

  show(scenes, place) {
    const { node, entries } = this;
    const [scrolled, height] = [node.scrollTop, node.scrollHeight];
    const wentBack = entries.length > place + 1;
    for (const entry of entries.splice(place + 1)) entry.remove();
    while (entries.length <= place) {
      const entry = this.entry(scenes[entries.length], entries.length);
      // Later effects of the person's own decision are listed under that decision.
      if (areOneDecision(scenes[entries.length], scenes[entries.length - 1])) {
        one("li > div", node).append(...all("p", entry));
        entry.hidden = true;
      } else node.prepend(entry);
      entries.push(entry);
    }
    one(".current", node)?.classList.remove("current");
    entries.findLast((entry) => !entry.hidden)?.classList.add("current");
    // Whoever has scrolled back keeps their place while play goes on.
    node.scrollTop = scrolled > 0 && !wentBack ? scrolled + node.scrollHeight - height : 0;
  }

  entry(scene, place) {
    const isDeal = scene.seat === null;
    const said = [sentences(scene), this.more?.(scene)].flat(Infinity).filter(Boolean);
    return el(
      "li",
      { class: isDeal && "deal", hidden: !said.length, onclick: () => this.onpick?.(place) },
      this.onpick && el("span", { class: "number" }, !isDeal && scene.decision),
      el("div", {}, isDeal && el("h3", {}, `Round ${scene.round}`), said),
    );
  }
}
