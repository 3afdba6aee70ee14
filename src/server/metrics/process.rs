//! The `process_*` series that Prometheus's own clients export. They come from Linux's `/proc`.

use std::fmt;
use std::fs;
use std::sync::LazyLock;

use prometheus_client::metrics::counter::ConstCounter;
use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Resource, getrlimit};

use super::output::Output;

pub fn write(out: &mut Output) -> fmt::Result {
    if let Some(stat) = Stat::read() {
        let ticks = clock_ticks_per_second();
        let cpu = ConstCounter::new(stat.cpu_ticks as f64 / ticks as f64);
        out.single("process_cpu_seconds", "User and system CPU time", &cpu)?;
        let resident = stat.resident_pages * page_size() as u64;
        out.gauge("process_resident_memory_bytes", "Resident memory", resident)?;
        out.gauge("process_virtual_memory_bytes", "Virtual memory", stat.virtual_bytes)?;
        out.gauge("process_threads", "Threads", stat.threads)?;
        if let Some(boot) = *BOOT_TIME {
            let started = boot + stat.ticks_from_boot_to_start / ticks;
            out.gauge("process_start_time_seconds", "When it started, in Unix time", started)?;
        }
    }
    if let Ok(open) = fs::read_dir("/proc/self/fd") {
        out.gauge("process_open_fds", "Open file descriptors", open.count() as u64)?;
    }
    let limit = getrlimit(Resource::Nofile).current;
    limit.map_or(Ok(()), |limit| out.gauge("process_max_fds", "The limit on them", limit))
}

struct Stat {
    cpu_ticks: u64,
    threads: u64,
    ticks_from_boot_to_start: u64,
    virtual_bytes: u64,
    resident_pages: u64,
}

impl Stat {
    fn read() -> Option<Self> {
        let text = fs::read_to_string("/proc/self/stat").ok()?;
        // The second field is the program's name in brackets, which may hold anything.
        let from_third: Vec<_> = text.rsplit_once(") ")?.1.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| from_third.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            cpu_ticks: field(14)? + field(15)?,
            threads: field(20)?,
            ticks_from_boot_to_start: field(22)?,
            virtual_bytes: field(23)?,
            resident_pages: field(24)?,
        })
    }
}

/// Read once, since setting the clock changes it, which would look like a restart.
static BOOT_TIME: LazyLock<Option<u64>> = LazyLock::new(|| {
    let text = fs::read_to_string("/proc/stat").ok()?;
    text.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()
});
