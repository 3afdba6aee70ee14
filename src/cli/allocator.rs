//! Tunes glibc's allocator. Safe code can do that only through variables that glibc reads when a
//! process starts, so the program starts again in the same process.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, getrlimit};

/// Fits the process to a limit on its address space, as `ulimit -v` and batch schedulers set.
///
/// glibc reserves 64 MiB for each thread that allocates, so a few threads can use up a limit of ten
/// times what the work needs.
pub fn fit_to_limit() {
    /// Leaves seven eighths of the limit to the rest.
    const BYTES_PER_ARENA: u64 = 512 << 20;
    if let Some(limit) = getrlimit(Resource::As).current {
        let arenas = (limit / BYTES_PER_ARENA).max(1).to_string();
        restart_with("MULGAME_ARENAS_FITTED", &[("MALLOC_ARENA_MAX", &arenas)]);
    }
}

/// Has large blocks given back to the system when they are freed.
///
/// By default glibc raises the size from which it maps a block to that of the largest one freed, and
/// keeps smaller ones in its arenas. Responses of megabytes that come and go then leave twice
/// `--max-buffered` resident.
pub fn release_large_blocks() {
    // Above the 512 KiB of a full batch's targets, which would otherwise be mapped for every call.
    let sizes = [("MALLOC_MMAP_THRESHOLD_", "1048576"), ("MALLOC_TRIM_THRESHOLD_", "2097152")];
    restart_with("MULGAME_THRESHOLDS_FIXED", &sizes);
}

/// Returns if the first of `variables` is already set, or if it fails. `marker` prevents a loop,
/// since glibc removes its own variables from a program that has capabilities.
fn restart_with(marker: &str, variables: &[(&str, &str)]) {
    let mut args = env::args_os();
    if env::var_os(variables[0].0).is_none()
        && env::var_os(marker).is_none()
        && let (Ok(program), Some(name)) = (env::current_exe(), args.next())
    {
        let mut command = Command::new(program);
        let _ = command.arg0(name).args(args).envs(variables.to_vec()).env(marker, "1").exec();
    }
}
