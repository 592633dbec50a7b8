// This module colours source text, and finds the names of pieces in it.

import { make } from "./dom.js";

const KEYWORDS = new Set(
  `piece static-var var if else while for return break continue sleep signal set-signal-mask start-script call-script
  move turn spin stop-spin scale wait-for-turn wait-for-move wait-for-scale show hide explode emit-sfx get set rand
  attach-unit drop-unit play-sound local function end then elseif do repeat until and or not in`.split(/\s+/),
);
const REST = String.raw`("[^"\n]*"|[<[]-?[\d.]+[>\]]|\b\d[\w.]*)|(#[ \t]*[a-z]+|[a-z]+(?:-[a-z]+)+|\w+)`;
const BOS_TOKEN = new RegExp(String.raw`(//.*|/\*[^]*?(?:\*/|$))|${REST}`, "gi");
const LUA_TOKEN = new RegExp(String.raw`(--\[\[[^]*?(?:\]\]|$)|--.*)|${REST}`, "gi");

/**
 * Returns an element for each line of a file. The name of a piece has its number in `data-piece`.
 * @param {import("./types.js").SourceFile} file
 * @param {string[]} pieces
 */
export function colouredLines({ name, text }, pieces) {
  const numbers = new Map(pieces.map((piece, number) => [piece.toLowerCase(), number]));
  const lines = [make("code", "")];
  /**
   * @param {string} part
   * @param {string} kind
   * @param {number} [piece]
   */
  const append = (part, kind, piece) =>
    part.split(/\r\n?|\n/).forEach((stretch, index) => {
      if (index > 0) lines.push(make("code", ""));
      const node = kind ? make("span", kind, stretch) : stretch;
      if (typeof node !== "string" && piece !== undefined) node.dataset.piece = String(piece);
      if (stretch) lines[lines.length - 1].append(node);
    });
  let end = 0;
  for (const match of text.matchAll(/\.lua$/i.test(name) ? LUA_TOKEN : BOS_TOKEN)) {
    const [token, comment, literal] = match;
    const piece = numbers.get(token.toLowerCase());
    let kind = token.startsWith("#") || KEYWORDS.has(token.toLowerCase()) ? "keyword" : "";
    if (comment) kind = "comment";
    else if (literal) kind = "literal";
    else if (piece !== undefined) kind = "piece";
    if (!kind) continue;
    append(text.slice(end, match.index), "");
    append(token, kind, piece);
    end = match.index + token.length;
  }
  append(text.slice(end), "");
  return lines;
}
