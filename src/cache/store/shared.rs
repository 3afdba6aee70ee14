//! The shared store: one string per target, in a Redis or Valkey server.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionInfo, ErrorKind, FromRedisValue, RedisError,
    RedisResult,
};

use super::connection::Swap;
use super::error::{Fault, check_format};
use super::record::{FORMAT_VERSION, MAX_RECORD_BYTES};

const FORMAT_KEY: &str = "mulgame:format";

/// Also bounds each command of the handshake.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// `WATCH` needs a connection to itself, and a script does not. A key of another type than string
/// makes `GETRANGE` fail, and is replaced like any damaged record.
const COMPARE_AND_SWAP: &str = r"
    local last_byte, old, new = unpack(ARGV)
    local stored = redis.pcall('GETRANGE', KEYS[1], 0, last_byte)
    if type(stored) == 'string' and stored ~= old then return 0 end
    local reply = redis.pcall('SET', KEYS[1], new)
    return reply.err and reply or 1
";

pub struct SharedStore {
    client: Client,
    connection: Mutex<MultiplexedConnection>,
}

impl SharedStore {
    pub async fn connect(info: &ConnectionInfo) -> Result<Self, Fault> {
        let client = Client::open(info.clone())?;
        let connection = Mutex::new(handshake(&client).await?);
        Ok(Self { client, connection })
    }

    pub async fn read(&self, target: &str) -> Result<Option<Vec<u8>>, Fault> {
        let mut command = redis::cmd("GETRANGE");
        command.arg(record_key(target)).arg(0).arg(MAX_RECORD_BYTES - 1);
        match self.query::<Vec<u8>>(&command).await? {
            Ok(stored) => Ok(Some(stored).filter(|stored| !stored.is_empty())),
            // Empty text stands for it, being no valid record.
            Err(error) if error.code() == Some("WRONGTYPE") => Ok(Some(Vec::new())),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn swap(&self, target: &str, old: Option<&[u8]>, new: &[u8]) -> Result<Swap, Fault> {
        let mut command = redis::cmd("EVAL");
        command.arg(COMPARE_AND_SWAP).arg(1).arg(record_key(target));
        command.arg(MAX_RECORD_BYTES - 1).arg(old.unwrap_or_default()).arg(new);
        let swapped = self.query(&command).await??;
        Ok(if swapped { Swap::Done { evicted: 0 } } else { Swap::Lost })
    }

    /// Runs a command that is safe to repeat. A connection that was closed while idle, by a
    /// time-out or a restart, is no outage: it is replaced, and the command is sent again.
    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<RedisResult<T>, Fault> {
        let mut connection = self.connection.lock().clone();
        match command.query_async(&mut connection).await {
            Err(error) if error.is_connection_dropped() => {
                connection = handshake(&self.client).await?;
                *self.connection.lock() = connection.clone();
                Ok(command.query_async(&mut connection).await)
            }
            reply => Ok(reply),
        }
    }
}

fn record_key(target: &str) -> String {
    format!("mulgame:{FORMAT_VERSION}:{target}")
}

/// Connects, and checks the format version, or sets it if the store is new.
async fn handshake(client: &Client) -> Result<MultiplexedConnection, Fault> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(CONNECT_TIMEOUT))
        .set_response_timeout(Some(CONNECT_TIMEOUT));
    let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;

    let version: Option<String> = Cmd::get(FORMAT_KEY).query_async(&mut connection).await?;
    match version {
        Some(version) => check_format(version.parse().map_err(|_| Fault::not_a_store())?)?,
        // A server that takes no writes can still be read, and the first save will report it.
        None => _ = Cmd::set_nx(FORMAT_KEY, FORMAT_VERSION).exec_async(&mut connection).await,
    }
    Ok(connection)
}

impl From<RedisError> for Fault {
    fn from(error: RedisError) -> Self {
        // The server chose part of this text, so keep it to one line.
        let text = error.to_string().replace(char::is_control, " ");
        match error.code() {
            Some("OOM" | "MISCONF") => Self::Full(text),
            Some("LOADING" | "BUSY" | "READONLY" | "MASTERDOWN" | "NOREPLICAS") => {
                Self::Unavailable(text)
            }
            Some("NOAUTH") => Self::Unusable("it needs a password".into()),
            _ if text.contains("max number of clients") => Self::Unavailable(text),
            // Not in the server's words, which may quote the password.
            _ if error.kind() == ErrorKind::AuthenticationFailed => {
                Self::Unusable("it rejected the user name or password".into())
            }
            _ if error.is_io_error() && !is_tls_error(&error) => Self::Unavailable(text),
            _ => Self::Unusable(text),
        }
    }
}

/// rustls reports a certificate that it does not trust as invalid data.
fn is_tls_error(error: &RedisError) -> bool {
    let cause =
        error.source().and_then(|cause| cause.downcast_ref::<Arc<dyn Error + Send + Sync>>());
    let cause = cause.and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::InvalidData)
}
