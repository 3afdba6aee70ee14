//! The CPU time and the memory of a process, from Linux's `/proc`.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use rustix::param::clock_ticks_per_second;

#[derive(Clone, Copy)]
pub struct Process {
    pub id: u32,
}

/// Counts a process's CPU time in nanoseconds, but misses the threads that end meanwhile.
pub struct Stopwatch {
    process: Process,
    at_start: HashMap<PathBuf, u64>,
}

impl Stopwatch {
    pub fn cpu(&self) -> Duration {
        let threads = self.process.nanoseconds_by_thread().into_iter();
        let spent = threads.map(|(thread, now)| now - self.at_start.get(&thread).unwrap_or(&0));
        Duration::from_nanos(spent.sum())
    }
}

impl Process {
    pub fn this() -> Self {
        Self { id: std::process::id() }
    }

    pub fn stopwatch(self) -> Stopwatch {
        Stopwatch { process: self, at_start: self.nanoseconds_by_thread() }
    }

    /// Of all the threads that it ever had, in ticks of 10 ms.
    pub fn coarse_cpu(self) -> Duration {
        const UTIME: usize = 14;
        self.user_and_system_time(UTIME)
    }

    /// Of the children that it has waited for, in ticks of 10 ms.
    pub fn coarse_cpu_of_children(self) -> Duration {
        const CUTIME: usize = 16;
        self.user_and_system_time(CUTIME)
    }

    /// Watches it for `time`.
    pub async fn is_idle_for(self, time: Duration) -> bool {
        let before = self.coarse_cpu();
        tokio::time::sleep(time).await;
        self.coarse_cpu() == before
    }

    pub fn resident(self) -> ByteSize {
        self.memory("VmRSS:")
    }

    pub fn peak_resident(self) -> ByteSize {
        self.memory("VmHWM:")
    }

    fn memory(self, field: &str) -> ByteSize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id)).unwrap();
        let value = status.lines().find_map(|line| line.strip_prefix(field));
        let kib = value.expect("the process is running").trim_end_matches("kB").trim();
        ByteSize::kib(kib.parse().unwrap())
    }

    /// Two neighbours in `stat`, numbered as in proc(5).
    fn user_and_system_time(self, first_field: usize) -> Duration {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id)).unwrap();
        // The second field is a name in brackets, which may hold spaces.
        let from_the_third = stat.rsplit_once(')').unwrap().1.split_whitespace();
        let fields = from_the_third.skip(first_field - 3).take(2);
        let ticks: u64 = fields.map(|field| field.parse::<u64>().unwrap()).sum();
        Duration::from_secs(ticks) / clock_ticks_per_second() as u32
    }

    fn nanoseconds_by_thread(self) -> HashMap<PathBuf, u64> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.id)).unwrap().flatten();
        let read = |thread: PathBuf| {
            let schedstat = fs::read_to_string(thread.join("schedstat")).ok()?;
            Some((thread, schedstat.split(' ').next()?.parse().ok()?))
        };
        threads.filter_map(|thread| read(thread.path())).collect()
    }
}
