import { h } from "./dom.js";

const load = (element) => new Promise((done, failed) => document.head.append(Object.assign(element, { onload: done, onerror: failed })));
const script = (name) => load(h("script", { src: `console/ace/${name}.js` }));

/** Fills parent with Ace or, in a binary that was built without it, with a text box. Gives the same methods for both. */
export async function openEditor(parent, { text, onChange, words }) {
  try {
    await script("ace");
  } catch {
    return textBox(parent, text, onChange);
  }
  ace.config.set("useStrictCSP", true);
  await Promise.all([script("mode-sql"), script("ext-language_tools"), load(h("link", { rel: "stylesheet", href: "console/ace/ace.css" }))]);
  const editor = ace.edit(parent.appendChild(h("div", { class: "editor" })), {
    value: text, mode: "ace/mode/sql", tabSize: 2, showPrintMargin: false, showFoldWidgets: false, displayIndentGuides: false,
    highlightActiveLine: false, useWorker: false, enableBasicAutocompletion: true, enableKeyboardAccessibility: true, textInputAriaLabel: "SQL",
  });
  editor.setTheme({ cssClass: "ace-inari" }); // which sql.css colours, for light and dark
  editor.completers = [...editor.completers, {
    getCompletions: (_editor, _session, _at, _prefix, answer) => answer(null, [...words].map(([value, meta]) => ({ value, meta, score: 100 }))),
  }];
  editor.renderer.setScrollMargin(8, 8);
  editor.on("change", () => onChange(editor.getValue()));
  return {
    chosen: () => editor.getSelectedText() || editor.getValue(),
    insert: (more) => editor.insert(more),
    set: (all) => editor.setValue(all, 1),
    focus: () => editor.focus(),
  };
}

function textBox(parent, text, onChange) {
  const box = parent.appendChild(h("textarea", { class: "editor", "aria-label": "SQL", spellcheck: "false", oninput: () => onChange(box.value) }, text));
  const put = (more, from, to) => {
    box.setRangeText(more, from, to, "end");
    onChange(box.value);
  };
  return {
    chosen: () => box.value.slice(box.selectionStart, box.selectionEnd) || box.value,
    insert: (more) => put(more, box.selectionStart, box.selectionEnd),
    set: (all) => put(all, 0, box.value.length),
    focus: () => box.focus(),
  };
}
