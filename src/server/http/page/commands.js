// The page's query as shell commands.

import { SERVICE, hasToken, urlOf } from "./api.js";
import { button, html } from "./dom.js";

/** @import { Query } from "./api.js" */

/** The page cannot know the gRPC listener's port, so it shows the default. */
const GRPC_PORT = 50051;

/** @param {Query} query */
export function commandsView(query) {
  const body = `-d ${quote(JSON.stringify({ query }))}`;
  const token = hasToken() ? ['-H "authorization: Bearer $MULGAME_TOKEN"'] : [];
  const grpcurl = location.protocol === "https:" ? "grpcurl" : "grpcurl -plaintext";
  const method = `${quote(`${location.hostname}:${GRPC_PORT}`)} ${SERVICE}/Solve`;
  const json = "-H 'content-type: application/json'";
  return [
    ...command("curl", [`curl ${quote(urlOf("Solve"))}`, json, ...token, body]),
    ...command("grpcurl, if gRPC is on its default port", [grpcurl, ...token, body, method]),
  ];
}

/** @param {string} word */
function quote(word) {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} title
 * @param {string[]} lines
 */
function command(title, lines) {
  const text = lines.join(" \\\n  ");
  const copy = button(
    {},
    async () => {
      copy.textContent = await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed",
      );
    },
    "Copy",
  );
  return [
    // Browsers offer the clipboard only over HTTPS and on localhost.
    html("div", { class: "bar" }, html("h3", { class: "hint" }, title), isSecureContext && copy),
    html("pre", { tabindex: 0 }, text),
  ];
}
