//! Fits the process to a limit on its address space, as `ulimit -v` and batch schedulers set.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, getrlimit};

/// Unless told otherwise, glibc reserves 64 MiB for each thread, and mimalloc 1 GiB at a time. That
/// can use up a limit of ten times what the work needs.
const SMALL_RESERVATIONS: [(&str, &str); 2] =
    [("MALLOC_ARENA_MAX", "1"), ("MIMALLOC_ARENA_RESERVE", "32MiB")];
/// Prevents a loop. glibc's variable cannot: it is removed from a program that has capabilities.
const FITTED: &str = "MULGAME_ARENAS_FITTED";

/// Under a limit, starts the program again in the same process, since the allocators read their
/// variables before `main`. Returns if there is no need, or if that fails.
pub fn fit_to_limit() {
    let mut args = env::args_os();
    if getrlimit(Resource::As).current.is_some()
        && env::var_os(FITTED).is_none()
        && let (Ok(program), Some(name)) = (env::current_exe(), args.next())
    {
        let unset = SMALL_RESERVATIONS.into_iter().filter(|(name, _)| env::var_os(name).is_none());
        let _ = Command::new(program).arg0(name).args(args).envs(unset).env(FITTED, "1").exec();
    }
}
