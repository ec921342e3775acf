// The setup of the Ace editor for a bot's code.
"use strict";

// After a dot, offers the fields of a view, a card or an action. The name before the dot says which.
async function completeFields(editor) {
  const fields = (await fetchJson(address("api/sdk-fields"))) ?? [];
  const owners = { view: /view$/, card: /^(c|top|\w*card)$/, action: /^(a|best|play|\w*action)$/ };
  const completer = {
    triggerCharacters: ["."],
    getCompletions(_, session, { row, column }, prefix, done) {
      const name = session.getLine(row).slice(0, column).match(/^[^#]*?(\w+)\.\w*$/)?.[1] ?? "";
      const offered = fields.filter(({ owner }) => owners[owner].test(name));
      const entry = ({ name: value, type, example, meaning }) => ({ value, meta: type, docText: `${meaning}\nExample: ${example}` });
      done(null, offered.map(entry));
    },
  };
  editor.setOptions({ enableBasicAutocompletion: [completer], enableLiveAutocompletion: [completer] });
}

function startAce(textarea, language) {
  const box = el("div");
  textarea.hidden = true;
  textarea.after(box);
  const editor = ace.edit(box, {
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Your bot's code",
    fontSize: 14,
    showPrintMargin: false,
    wrap: true,
    useWorker: false,
    newLineMode: "unix",
    mode: `ace/mode/${language.dataset.mode}`,
    tabSize: language.value === "javascript" ? 2 : 4,
  });
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => editor.setTheme(`ace/theme/${dark.matches ? "github_dark" : "textmate"}`);
  dark.onchange();
  if (language.value === "python") completeFields(editor);
  return editor;
}
