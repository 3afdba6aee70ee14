//! The shared store: one string per target, in a Redis or Valkey server.

use std::time::Duration;

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionInfo, FromRedisValue, RedisConnectionInfo,
    RedisResult,
};

use super::error::{Fault, check_format};
use super::record::{FORMAT_VERSION, MAX_RECORD_BYTES};
use super::redis_error::{is_rejected_password, select_fault};
use super::swap::Swap;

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

/// The documented ACL allows neither `DEL` nor `PEXPIRE`, so a lease is given up by writing an
/// empty value that expires at once.
const HOLD_LEASE: &str = r"
    local holder, milliseconds = unpack(ARGV)
    local current = redis.pcall('GETRANGE', KEYS[1], 0, #holder)
    if type(current) == 'string' and current ~= '' and current ~= holder then return 0 end
    if milliseconds == '0' then holder, milliseconds = '', '1' end
    local reply = redis.pcall('SET', KEYS[1], holder, 'PX', milliseconds)
    return reply.err and reply or 1
";

pub struct SharedStore {
    info: ConnectionInfo,
    connection: Mutex<MultiplexedConnection>,
}

impl SharedStore {
    pub async fn connect(info: &ConnectionInfo) -> Result<Self, Fault> {
        Ok(Self { info: info.clone(), connection: Mutex::new(handshake(info).await?) })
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

    pub async fn hold_lease(
        &self,
        target: &str,
        holder: &str,
        time: Duration,
    ) -> Result<bool, Fault> {
        let mut command = redis::cmd("EVAL");
        command.arg(HOLD_LEASE).arg(1).arg(format!("mulgame:lease:{target}"));
        command.arg(holder).arg(time.as_millis() as u64);
        Ok(self.query(&command).await??)
    }

    /// Runs a command that is safe to repeat. A connection that was closed while idle, by a
    /// time-out or a restart, is no outage: it is replaced, and the command is sent again.
    async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<RedisResult<T>, Fault> {
        let mut connection = self.connection.lock().clone();
        match command.query_async(&mut connection).await {
            Err(error) if error.is_connection_dropped() => {
                connection = handshake(&self.info).await?;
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
async fn handshake(info: &ConnectionInfo) -> Result<MultiplexedConnection, Fault> {
    let mut connection = log_in(info).await?;
    let database = info.redis_settings().db();
    if database != 0 {
        let selected = redis::cmd("SELECT").arg(database).exec_async(&mut connection).await;
        selected.map_err(select_fault)?;
    }
    let version: Option<String> = Cmd::get(FORMAT_KEY).query_async(&mut connection).await?;
    match version {
        Some(version) => check_format(version.parse().map_err(|_| Fault::not_a_store())?)?,
        // A server that takes no writes can still be read, and the first save will report it.
        None => _ = Cmd::set_nx(FORMAT_KEY, FORMAT_VERSION).exec_async(&mut connection).await,
    }
    Ok(connection)
}

/// A secret that was made from a file ends in a line break, which is seldom part of the password.
/// It is, where the server was given the same secret.
async fn log_in(info: &ConnectionInfo) -> RedisResult<MultiplexedConnection> {
    let given = info.redis_settings().password().unwrap_or_default();
    let trimmed = given.trim_end_matches(['\r', '\n']);
    match connect_with(info, trimmed).await {
        Err(error) if trimmed != given && is_rejected_password(&error) => {
            connect_with(info, given).await
        }
        connected => connected,
    }
}

/// Selects no database, since the library would drop the code of the server's error.
async fn connect_with(info: &ConnectionInfo, password: &str) -> RedisResult<MultiplexedConnection> {
    let mut settings = RedisConnectionInfo::default();
    if let Some(user) = info.redis_settings().username() {
        settings = settings.set_username(user);
    }
    if !password.is_empty() {
        settings = settings.set_password(password);
    }
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(CONNECT_TIMEOUT))
        .set_response_timeout(Some(CONNECT_TIMEOUT));
    let client = Client::open(info.clone().set_redis_settings(settings))?;
    client.get_multiplexed_async_connection_with_config(&config).await
}
