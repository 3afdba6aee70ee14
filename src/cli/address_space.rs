//! Fits the process to a limit on its address space, as `ulimit -v` and batch schedulers set.
//!
//! glibc reserves 64 MiB for each thread that allocates, so a few threads can use up a limit of ten
//! times what the work needs. It reads its settings only when a process starts.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, getrlimit};

const ARENAS: &str = "MALLOC_ARENA_MAX";
/// Leaves seven eighths of the limit to the rest.
const BYTES_PER_ARENA: u64 = 512 << 20;

/// Under a limit, starts the program again in this process, with no more arenas than fit.
pub fn fit_to_limit() {
    if let Some(limit) = getrlimit(Resource::As).current
        && env::var_os(ARENAS).is_none()
        && let (Ok(program), Some(name)) = (env::current_exe(), env::args_os().next())
    {
        let arenas = (limit / BYTES_PER_ARENA).max(1).to_string();
        // This returns only if it fails, and then the work may still fit.
        let _ = Command::new(program)
            .arg0(name)
            .args(env::args_os().skip(1))
            .env(ARENAS, arenas)
            .exec();
    }
}
