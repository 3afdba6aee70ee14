// Reads and shows whole numbers of any size.

import { html } from "./dom.js";

const MAX_BITS = 4096;
export const MAX_NUMBER = 2n ** BigInt(MAX_BITS) - 1n;

/** What the user typed, or the address holds, cannot be read. */
export class InputError extends Error {}

/**
 * Reads digits, or arithmetic such as `2^5 * 3 - 1`.
 * @param {string} text
 * @param {string} what Names the input in an error.
 */
export function parseNumber(text, what) {
  const outOfRange = new InputError(`${what} must be from 1 to 2^${MAX_BITS} - 1.`);
  /** @param {string} factor */
  const power = (factor) => {
    const [, base, exponent = "1"] =
      /^(\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\s*\^\s*(\d+))?$/.exec(factor.trim()) ?? [];
    if (base === undefined) {
      const shown = text.length > 60 ? `${text.slice(0, 60)}…` : text;
      throw new InputError(
        `${what} must be a whole number such as 1000 or 2^64 - 1, not “${shown}”.`,
      );
    }
    const digits = base.replaceAll(",", "");
    if (log10(digits) * Number(exponent) > MAX_BITS || exponent.length > 9) throw outOfRange;
    return BigInt(digits) ** BigInt(exponent);
  };

  let sum = 0n;
  for (const [index, term] of text.split(/(?=[+-])/).entries()) {
    let product = term.startsWith("-") && index > 0 ? -1n : 1n;
    for (const factor of term.slice(index > 0 ? 1 : 0).split("*")) {
      product *= power(factor);
      if (product > MAX_NUMBER + 1n || -product > MAX_NUMBER) throw outOfRange;
    }
    sum += product;
  }
  if (sum < 1n || sum > MAX_NUMBER) throw outOfRange;
  return sum;
}

/** @param {bigint | string} number */
export function log10(number) {
  const digits = `${number}`.replace(/^0+/, "");
  return digits.length + Math.log10(Number(`0.${digits.slice(0, 17)}`));
}

/**
 * A long number shows only its ends and its length.
 * @param {bigint | string | number} number
 */
export function short(number) {
  const digits = `${number}`;
  if (digits.length <= 20) return BigInt(digits).toLocaleString("en");
  return `${digits.slice(0, 6)}…${digits.slice(-6)} (${digits.length.toLocaleString("en")} digits)`;
}

/**
 * The short form, with every digit in its tooltip.
 * @param {bigint | string} number
 */
export function numeral(number) {
  return html("span", { class: "number", title: `${number}` }, short(number));
}

/**
 * A few characters, for a picture.
 * @param {bigint | string} number
 */
export function tiny(number) {
  const digits = `${number}`;
  return digits.length <= 7 ? short(digits) : `${digits[0]}.${digits[1]}e${digits.length - 1}`;
}

/**
 * @param {bigint | number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many) {
  return `${short(count)} ${BigInt(count) === 1n ? one : many}`;
}
