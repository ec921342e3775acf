// The page around a table: the dialog with the rules, and the keyboard focus.
"use strict";

one("#show-rules").onclick = () => one("#game-rules").showModal();
one("#game-rules").onclick = ({ target, currentTarget }) => {
  if (target === currentTarget || target.matches("button")) currentTarget.close();
};
onKey((key) => key === "?" && (one("#game-rules").showModal(), true));

// A control that was used by mouse or finger lets go of the focus, so that keys reach the table.
let usesPointer = false;
addEventListener("pointerdown", () => (usesPointer = true), true);
addEventListener("keydown", () => (usesPointer = false), true);
const letGo = (controls) => () => {
  const focused = document.activeElement;
  if (usesPointer && focused.matches(controls) && !focused.closest("dialog")) focused.blur();
};
addEventListener("click", letGo("button"));
addEventListener("change", letGo("select, input"));
