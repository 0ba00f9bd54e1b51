// The filter's language. It knows nothing of the page.
"use strict";

const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// A word has no letter, digit, dash or underscore next to it, and is no part of a decimal number.
const WORD_START = String.raw`(?<![\p{L}\p{N}_-]|\d\.(?=\d))`;
const WORD_END = String.raw`(?![\p{L}\p{N}_-]|(?<=\d)\.\d)`;
const TERM = /(?:([^\s="!]+)(!?=))?(?:"([^"]*)("?)|(\S*))/g;
const ALIASES = { msg: "message", svc: "service", lvl: "level", severity: "level" };

// pairTest returns a test for key=value. It looks in the fields with that key,
// and in text that spells the pair out.
function pairTest(key, value, whole) {
  const end = whole && value ? WORD_END : "";
  const inField = new RegExp((end && WORD_START) + escapeRegExp(value) + end, "u");
  const before = String.raw`(?:"[^"\n]*?${WORD_START})?`;
  const inText = new RegExp(`${WORD_START}${escapeRegExp(key)}"?(?:=|: ?)${before}${escapeRegExp(value)}${end}`, "u");
  const alias = Object.hasOwn(ALIASES, key) ? ALIASES[key] : key;
  const named = (name) => name === key || name === alias || name.endsWith("." + key);
  return ({ fields, text }) => fields.some(([name, has]) => named(name) && inField.test(has)) || inText.test(text);
}

// parseFilter returns a test of a record, which is {text, fields: [[key, value]]} in lower case.
// oxlint-disable-next-line no-unused-vars -- page.js calls it
function parseFilter(source) {
  const tests = [];
  for (const [term, key, sign, quoted, closed, bare] of source.toLowerCase().matchAll(TERM)) {
    if (key) {
      // A phrase, an open quote and a trailing * all ask for part of a value.
      const whole = quoted === undefined ? !bare.endsWith("*") : closed !== "" && !quoted.includes(" ");
      const test = pairTest(key, quoted ?? bare.replace(/\*$/, ""), whole);
      tests.push(sign === "=" ? test : (record) => !test(record));
    } else if (term) {
      tests.push(({ text }) => text.includes(quoted ?? bare));
    }
  }
  return (record) => tests.every((test) => test(record));
}
