//! Says what to do about a TLS error.
//!
//! It goes by the error's text, since the HTTP/2 library keeps no more of one that follows the
//! handshake.

const CLIENT_CERTIFICATE: &str = "the server does not accept --tls-cert; it must be in date, be \
    signed by an authority in the server's --tls-client-ca, and not be an authority itself";

/// A part of rustls's message, and the advice.
const ADVICE: [(&str, &str); 15] = [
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
    ("alert: CertificateRequired", "the server needs --tls-cert and --tls-key"),
    ("alert: UnknownCA", CLIENT_CERTIFICATE),
    ("alert: Certificate", CLIENT_CERTIFICATE),
    ("alert: BadCertificate", CLIENT_CERTIFICATE),
    ("alert: DecryptError", CLIENT_CERTIFICATE),
];

const KEY_KINDS: &str =
    "the keys of the server and its authorities must be ECDSA on P-256 or P-384, Ed25519, or RSA";

/// The cause on one line, followed by any advice.
pub fn with_advice(cause: &str) -> String {
    let cause = cause.replace(char::is_control, " ");
    match ADVICE.iter().find(|(sign, _)| cause.contains(sign)) {
        Some((_, advice)) => format!("{cause}; {advice}"),
        None => cause,
    }
}
