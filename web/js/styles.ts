/** One constructed sheet for every element: a strict CSP forbids `<style>`. */

import base from "../styles/base.css";
import chain from "../styles/chain.css";
import checks from "../styles/checks.css";
import config from "../styles/config.css";
import dialogs from "../styles/dialogs.css";
import diff from "../styles/diff.css";
import editor from "../styles/editor.css";
import help from "../styles/help.css";
import layout from "../styles/layout.css";
import lesson from "../styles/lesson.css";
import request from "../styles/request.css";
import rollout from "../styles/rollout.css";

const sheet = new CSSStyleSheet();
sheet.replaceSync([base, layout, editor, help, chain, config, request, checks, diff, rollout, lesson, dialogs].join(""));

export default sheet;
