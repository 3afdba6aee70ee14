//! Says what to do about a TLS error.
//!
//! It goes by the error's text, since the HTTP/2 library keeps no more of one that follows the
//! handshake.

const CLIENT_CERTIFICATE: &str = "the server does not accept --tls-cert; it must be in date, be \
    signed by an authority in the server's --tls-client-ca, and not be an authority itself";

/// A part of rustls's message, and the advice.
const ADVICE: [(&str, &str); 16] = [
    (
        "CaUsedAsEndEntity",
        "the server's certificate is marked as an authority's, as `openssl req -x509` does by \
         default; make it again with -addext basicConstraints=critical,CA:FALSE and a subjectAltName",
    ),
    ("UnknownIssuer", "give --tls-ca the authority that signed the server's certificate"),
    ("BadSignature", "--tls-ca holds another authority of the same name as the server's"),
    (
        "not valid for any names",
        "the server's certificate needs a subjectAltName, since a common name does not count",
    ),
    ("not valid for name", "give --tls-server-name a name that the server's certificate has"),
    ("certificate expired", "the server needs a new certificate"),
    ("UnsupportedCertVersion", "the server's certificate needs a subjectAltName"),
    ("UnsupportedSignatureAlgorithm", KEY_KINDS),
    ("alert: HandshakeFailure", KEY_KINDS),
    ("InvalidContentType", "the server does not speak TLS; use http:// and no TLS flags"),
    ("frame with invalid size", "the server may want TLS, with https:// or --tls-ca"),
    ("alert: CertificateRequired", "the server needs --tls-cert and --tls-key"),
    ("alert: UnknownCA", CLIENT_CERTIFICATE),
    ("alert: Certificate", CLIENT_CERTIFICATE),
    ("alert: BadCertificate", CLIENT_CERTIFICATE),
    ("alert: DecryptError", CLIENT_CERTIFICATE),
];

const KEY_KINDS: &str =
    "the keys of the server and its authorities must be ECDSA on P-256 or P-384, Ed25519, or RSA";

/// TLS 1.3 refuses a client after its handshake has ended, and the alert can be lost as it writes.
const CLOSED_AT_ONCE: (&str, &str) =
    ("broken pipe", "if the server asks for client certificates, check --tls-cert and --tls-key");

/// The cause on one line, followed by any advice.
pub fn with_advice(cause: &str, uses_tls: bool) -> String {
    let cause = cause.replace(char::is_control, " ");
    match ADVICE
        .iter()
        .chain(uses_tls.then_some(&CLOSED_AT_ONCE))
        .find(|(sign, _)| cause.contains(sign))
    {
        Some((_, advice)) => format!("{cause}; {advice}"),
        None => cause,
    }
}
