//! The flags of `mulgame serve`. `docs/operations.md` has a row for each.

use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use humantime::Duration;
use strum::VariantNames;

use crate::cli::flags::{
    EngineArgs, count, count_up_to, duration, message_size, positive_duration, size,
};
use crate::cli::logging::LogFormat;
use crate::engine::{CacheScope, Config};
use crate::grpc::MAX_STREAMS;
use crate::grpc::wire::RequestLimits;
use crate::server::{AccessFiles, Settings, TlsFiles, parse_origin};

const EXAMPLES: &str = "\
Examples:
  mulgame serve
  mulgame serve --store factors.redb --metrics-listen 127.0.0.1:9090
  mulgame serve --listen 0.0.0.0:50051 --tls-cert cert.pem --tls-key key.pem --token-file tokens

MULGAME_KERNEL=ifma|avx2|scalar picks the factoring kernel, and RUST_LOG the log level.";

/// Serve the gRPC API
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where to serve: HOST:PORT or unix:PATH. It may repeat. Port 0 picks a free port, which is logged
    #[arg(long, env = "MULGAME_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    #[arg(value_delimiter = ',')]
    pub listen: Vec<String>,

    /// Also serve JSON over HTTP, and a page to play on, at HOST:PORT or unix:PATH
    #[arg(long, env = "MULGAME_HTTP_LISTEN", value_name = "ADDR")]
    pub http_listen: Option<String>,

    /// Let pages of this origin, such as https://example.com, call --http-listen. It may repeat, or be *
    #[arg(long, env = "MULGAME_HTTP_ALLOW_ORIGIN", value_name = "ORIGIN", value_parser = parse_origin)]
    #[arg(value_delimiter = ',', requires = "http_listen")]
    http_allow_origin: Vec<String>,

    /// Serve Prometheus metrics at http://ADDR/metrics, to anyone who can reach it
    #[arg(long, env = "MULGAME_METRICS_LISTEN", value_name = "ADDR")]
    pub metrics_listen: Option<String>,

    /// How to write logs to standard error
    #[arg(long, env = "MULGAME_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    #[command(flatten)]
    pub engine: EngineArgs,

    /// Memory for factorizations
    #[arg(long, env = "MULGAME_CACHE_SIZE", value_name = "SIZE", value_parser = size)]
    #[arg(default_value_t = ByteSize(Config::CACHE_BYTES))]
    cache_size: ByteSize,

    /// Which 64-bit targets to cache. `costly` is faster unless most targets repeat, since most
    /// cost less to factor than to insert
    #[arg(long, env = "MULGAME_CACHE_SCOPE", value_name = "SCOPE", default_value = "all")]
    #[arg(value_parser = PossibleValuesParser::new(CacheScope::VARIANTS).try_map(|name| name.parse::<CacheScope>()))]
    cache_scope: CacheScope,

    #[command(flatten, next_help_heading = "Access")]
    access: AccessArgs,
    #[command(flatten, next_help_heading = "Limits on a request")]
    request: RequestArgs,
    #[command(flatten, next_help_heading = "Limits on work")]
    work: WorkArgs,
    #[command(flatten, next_help_heading = "Connections")]
    connections: ConnectionArgs,
}

#[derive(clap::Args)]
struct AccessArgs {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "MULGAME_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, env = "MULGAME_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Require client certificates signed by an authority in this PEM file
    #[arg(long, env = "MULGAME_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,

    /// Require a bearer token from this file, which has one a line. Only health is exempt
    #[arg(long, env = "MULGAME_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

#[derive(clap::Args)]
struct RequestArgs {
    /// The largest request, after decompression
    #[arg(long, env = "MULGAME_MAX_MESSAGE_SIZE", value_name = "SIZE", value_parser = message_size)]
    #[arg(default_value = "2MiB")]
    max_message_size: ByteSize,

    /// The largest response. Clients refuse more than the default unless told otherwise
    #[arg(long, env = "MULGAME_MAX_RESPONSE_SIZE", value_name = "SIZE", value_parser = message_size)]
    #[arg(default_value_t = ByteSize(Config::MAX_RESPONSE_BYTES as u64))]
    max_response_size: ByteSize,

    /// Targets in one BatchSolve or Factor
    #[arg(long, env = "MULGAME_MAX_BATCH_TARGETS", value_name = "N", value_parser = count)]
    #[arg(default_value_t = RequestLimits::DEFAULT.batch_targets)]
    max_batch_targets: usize,

    /// Values in a multiplier set
    #[arg(long, env = "MULGAME_MAX_SET_VALUES", value_name = "N", value_parser = count)]
    #[arg(default_value_t = RequestLimits::DEFAULT.set_values)]
    max_set_values: usize,

    /// Known factors in a query
    #[arg(long, env = "MULGAME_MAX_KNOWN_FACTORS", value_name = "N", value_parser = count)]
    #[arg(default_value_t = RequestLimits::DEFAULT.known_factors)]
    max_known_factors: usize,

    /// Bytes in a stream request's id
    #[arg(long, env = "MULGAME_MAX_ID_LENGTH", value_name = "N", value_parser = count)]
    #[arg(default_value_t = RequestLimits::DEFAULT.id_bytes)]
    max_id_length: usize,
}

#[derive(clap::Args)]
struct WorkArgs {
    /// How long a query may compute if it names no budget
    #[arg(long, env = "MULGAME_DEFAULT_BUDGET", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value_t = Config::DEFAULT_BUDGET.into())]
    default_budget: Duration,

    /// How long any query may compute
    #[arg(long, env = "MULGAME_MAX_BUDGET", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value_t = Config::MAX_BUDGET.into())]
    max_budget: Duration,

    /// Hard jobs beyond one for each worker. Past it, whoever has the most gets QUEUE_FULL
    #[arg(long, env = "MULGAME_MAX_QUEUED", value_name = "N", value_parser = count)]
    #[arg(default_value_t = Config::MAX_QUEUED)]
    max_queued: usize,

    /// States in one game search, which bounds its memory
    #[arg(long, env = "MULGAME_MAX_STATES", value_name = "N", value_parser = count)]
    #[arg(default_value_t = Config::MAX_STATES)]
    max_states: usize,

    /// Memory for the searches, sieves and surveys that have begun. Others wait their turn
    #[arg(long, env = "MULGAME_MAX_WORKING_MEMORY", value_name = "SIZE", value_parser = memory)]
    #[arg(default_value_t = ByteSize(Config::MAX_WORKING_MEMORY as u64))]
    max_working_memory: ByteSize,

    /// Memory for all clients' requests and unread responses. Near it, whoever holds the most is
    /// not read from, and then gets TOO_MUCH_BUFFERED
    #[arg(long, env = "MULGAME_MAX_BUFFERED", value_name = "SIZE", value_parser = memory)]
    #[arg(default_value_t = ByteSize(Config::MAX_BUFFERED as u64))]
    max_buffered: ByteSize,
}

#[derive(clap::Args)]
struct ConnectionArgs {
    /// Open connections
    #[arg(long, env = "MULGAME_MAX_CONNECTIONS", value_name = "N", value_parser = count)]
    #[arg(default_value = "1024")]
    max_connections: usize,

    /// Calls at a time on one connection. Clients queue the rest
    #[arg(long, env = "MULGAME_MAX_STREAMS", value_name = "N", default_value = "128")]
    #[arg(value_parser = count_up_to::<{ MAX_STREAMS as usize }>)]
    max_streams: usize,

    /// Close a new connection that stays silent, or stalls in its TLS handshake, this long
    #[arg(long, env = "MULGAME_HANDSHAKE_TIMEOUT", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value = "10s")]
    handshake_timeout: Duration,

    /// Close a connection that has had no call this long
    #[arg(long, env = "MULGAME_IDLE_TIMEOUT", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value = "5m")]
    idle_timeout: Duration,

    /// Ask clients to reconnect after this long, give or take a tenth, so that they find new replicas
    #[arg(long, env = "MULGAME_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = positive_duration)]
    max_connection_age: Option<Duration>,

    /// Let the calls on a connection of that age go on this long, and then drain them
    #[arg(long, env = "MULGAME_MAX_CONNECTION_AGE_GRACE", value_name = "TIME", value_parser = duration)]
    #[arg(default_value = "5m")]
    max_connection_age_grace: Duration,

    /// Ping a client that has been silent this long
    #[arg(long, env = "MULGAME_KEEPALIVE_INTERVAL", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value = "30s")]
    keepalive_interval: Duration,

    /// Close a connection whose ping goes unanswered this long
    #[arg(long, env = "MULGAME_KEEPALIVE_TIMEOUT", value_name = "TIME", value_parser = positive_duration)]
    #[arg(default_value = "20s")]
    keepalive_timeout: Duration,

    /// On SIGTERM or SIGINT, go on serving this long as NOT_SERVING, for load balancers to notice
    #[arg(long, env = "MULGAME_DRAIN_DELAY", value_name = "TIME", value_parser = duration)]
    #[arg(default_value = "0s")]
    drain_delay: Duration,

    /// After the delay, give the calls under way this long to finish
    #[arg(long, env = "MULGAME_DRAIN_TIMEOUT", value_name = "TIME", value_parser = duration)]
    #[arg(default_value = "10s")]
    drain_timeout: Duration,
}

/// With less, a few small calls would be past the bound.
fn memory(text: &str) -> Result<ByteSize, String> {
    let is_enough = |size: &ByteSize| *size >= ByteSize::mib(1);
    size(text).ok().filter(is_enough).ok_or_else(|| "it must be a size of at least 1MiB".to_owned())
}

impl Args {
    pub fn config(&self) -> Result<Config> {
        Ok(Config {
            cache_bytes: self.cache_size.as_u64(),
            cache_scope: self.cache_scope,
            default_budget: *self.work.default_budget,
            max_budget: *self.work.max_budget,
            max_queued: self.work.max_queued,
            max_states: self.work.max_states,
            max_working_memory: self.work.max_working_memory.as_u64() as usize,
            max_buffered: self.work.max_buffered.as_u64() as usize,
            max_response_bytes: self.request.max_response_size.as_u64() as usize,
            ..self.engine.config()?
        })
    }

    pub fn request_limits(&self) -> RequestLimits {
        RequestLimits {
            batch_targets: self.request.max_batch_targets,
            set_values: self.request.max_set_values,
            known_factors: self.request.max_known_factors,
            id_bytes: self.request.max_id_length,
        }
    }

    pub fn access_files(&self) -> AccessFiles {
        let AccessArgs { tls_cert, tls_key, tls_client_ca, token_file } = &self.access;
        let tls = |(cert, key)| TlsFiles { cert, key, client_ca: tls_client_ca.clone() };
        AccessFiles {
            tls: tls_cert.clone().zip(tls_key.clone()).map(tls),
            tokens: token_file.clone(),
        }
    }

    pub fn settings(&self) -> Settings {
        let connections = &self.connections;
        Settings {
            max_message_bytes: self.request.max_message_size.as_u64() as usize,
            max_streams: connections.max_streams as u32,
            max_connections: connections.max_connections,
            handshake_timeout: *connections.handshake_timeout,
            idle_timeout: *connections.idle_timeout,
            max_age: connections.max_connection_age.map(Into::into),
            max_age_grace: *connections.max_connection_age_grace,
            keepalive_interval: *connections.keepalive_interval,
            keepalive_timeout: *connections.keepalive_timeout,
            drain_delay: *connections.drain_delay,
            drain_timeout: *connections.drain_timeout,
            allowed_origins: self.http_allow_origin.clone(),
        }
    }
}
