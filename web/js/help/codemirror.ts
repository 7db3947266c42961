/** What `help.js` and its libraries import from CodeMirror. `editor.js` exports it for them. */

export { indentUnit, syntaxTree } from "@codemirror/language";
export {
  Annotation, CharCategory, codePointAt, codePointSize, combineConfig, EditorSelection, EditorState, Facet,
  findClusterBreak, fromCodePoint, MapMode, Prec, RangeSet, RangeSetBuilder, RangeValue, StateEffect, StateField, Text,
  Transaction,
} from "@codemirror/state";
export {
  Decoration, Direction, EditorView, getDialog, getPanel, getTooltip, hoverTooltip, keymap, logException,
  runScopeHandlers, showDialog, showPanel, showTooltip, ViewPlugin, WidgetType,
} from "@codemirror/view";
