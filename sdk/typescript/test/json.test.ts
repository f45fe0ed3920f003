import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson, RawJson, stringifyJson } from "@bide/api-client";
import { rawValue } from "../src/json.js";

for (const [name, text, value] of [
  ["the largest safe integer is a number", "9007199254740991", 9007199254740991],
  [
    "integers past it are bigints",
    "[9007199254740993,-9007199254740993]",
    [9007199254740993n, -9007199254740993n],
  ],
  ["digits in a string stay a string", '{"a":"\\" 9007199254740993"}', { a: '" 9007199254740993' }],
  ["a long fraction is a number", "0.12345678901234568", 0.12345678901234568],
] as const) {
  test(`JSON: ${name}`, () => {
    assert.deepEqual(parseJson(text), value);
    assert.equal(stringifyJson(value), text);
  });
}

test("raw JSON is written as it is, and must be one value", () => {
  assert.equal(
    stringifyJson({ a: new RawJson('{"2":1.0,"1":"$&"}'), b: 1n }),
    '{"a":{"2":1.0,"1":"$&"},"b":1}',
  );
  assert.throws(() => new RawJson('1,"url":"x"'), SyntaxError);
});

test("what JSON would turn into null is refused by name", () => {
  assert.throws(() => stringifyJson({ maxRuns: Number.NaN }), /"maxRuns" is NaN/);
  assert.throws(() => stringifyJson({ endAt: new Date("soon") }), /"endAt" is Invalid Date/);
});

for (const [name, text, want] of [
  ["nested values", '{"a":{"data":0},"data": {"b":[1.50,{"c":"},"}]} ,"z":1}', '{"b":[1.50,{"c":"},"}]}'],
  ["an escaped name", '{"d\\u0061ta":1e400}', "1e400"],
  ["a repeated name, as JSON.parse reads it", '{"data":1,"data":2}', "2"],
  ["the name only as a value", '{"a":"data","b":["data",{"data":1}]}', undefined],
  ["an array", '["data",{"data":1}]', undefined],
] as const) {
  test(`raw text: ${name}`, () => assert.equal(rawValue(text, ["data"]), want));
}
