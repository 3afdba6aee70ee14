//! Makes glibc give large blocks back to the system.
//!
//! By default it raises the size from which it maps a block to that of the largest one freed, and
//! keeps smaller ones in an arena for each thread. Megabytes of responses that come and go then leave
//! twice `--max-buffered` resident. Safe code can fix that size only through variables that glibc
//! reads at start-up.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

const MMAP_THRESHOLD: &str = "MALLOC_MMAP_THRESHOLD_";
const TRIM_THRESHOLD: &str = "MALLOC_TRIM_THRESHOLD_";
/// glibc removes its own variables from a program that has capabilities.
const MARKER: &str = "MULGAME_ALLOCATOR_TUNED";

/// Starts this program again in the same process. It returns if that is not needed, or fails.
pub fn restart_tuned() {
    if env::var_os(MMAP_THRESHOLD).is_some() || env::var_os(MARKER).is_some() {
        return;
    }
    let mut args = env::args_os();
    let (Ok(program), Some(name)) = (env::current_exe(), args.next()) else { return };
    // Above the 512 KiB of a full batch's targets, which would otherwise be mapped for every call.
    let variables = [(MMAP_THRESHOLD, "1048576"), (TRIM_THRESHOLD, "2097152"), (MARKER, "1")];
    let _ = Command::new(program).arg0(name).args(args).envs(variables).exec();
}
