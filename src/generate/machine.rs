//! The memory, threads and disk that a run may use.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::error::{Error, Result};

/// The most threads that a run may be asked for.
const MAX_THREADS: usize = 1024;

/// The bytes of heap for a run.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    /// A run that needs more is refused.
    pub allowed: u64,
    /// A run takes up to this much to go faster.
    pub spare: u64,
}

impl Memory {
    /// What the user allows, or else three quarters of the machine, of which only half of what is
    /// unused now is spare. What is left under the limits of the process counts as its machine.
    pub fn new(asked: Option<u64>) -> Self {
        let address_space = address_space_left().unwrap_or(u64::MAX);
        if let Some(asked) = asked {
            let allowed = asked.min(address_space / 4 * 3);
            return Self { allowed, spare: allowed };
        }
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let in_groups = left_in_groups(&groups, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX);
        let left = in_groups.min(address_space);
        Self {
            allowed: system.total_memory().min(left) / 4 * 3,
            spare: system.available_memory().min(left) / 2,
        }
    }
}

/// The number of threads that was asked for, or else one for each core that there is room for.
pub(crate) fn thread_count(asked: Option<usize>) -> chomptb_reader::Result<usize> {
    // Counting the cores can take longer than solving a small position.
    static DEFAULT: LazyLock<usize> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        cores.min(MAX_THREADS).min(most_stacks() / 4).max(1)
    });
    match asked.unwrap_or_else(|| *DEFAULT) {
        threads @ 1..=MAX_THREADS => Ok(threads),
        _ => Err(chomptb_reader::Error::argument(format!(
            "the number of threads must be from 1 to {MAX_THREADS}"
        ))),
    }
}

/// Starts a pool of threads.
///
/// # Errors
/// [`Error::NoRoom`] if the system's limits do not allow so many.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let refusal = |cause: &dyn std::fmt::Display| Error::NoRoom {
        reason: format!("cannot start {threads} threads: {cause}; ask for fewer"),
    };
    // A thread that starts and then finds no heap would abort the process.
    if threads > most_stacks().max(1) {
        return Err(refusal(&"`ulimit -v` leaves too little room for their stacks"));
    }
    share_one_heap_if_limited();
    let mut builder = ThreadPoolBuilder::new().num_threads(threads);
    // WebAssembly starts no threads, so there the caller's own is the pool, from now on.
    if cfg!(target_family = "wasm") {
        builder = builder.use_current_thread();
    }
    builder.build().map_err(|error| refusal(&error))
}

/// The number of threads whose stacks, of 2 MiB each, take half of the address space that is left.
fn most_stacks() -> usize {
    address_space_left().map_or(usize::MAX, |left| (left / (4 << 20)) as usize)
}

/// Under `ulimit -v`, has all threads share one heap. It must come before they start, as glibc
/// otherwise reserves 64 MiB for each at its first allocation.
pub(crate) fn share_one_heap_if_limited() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space_left().is_some() {
        // SAFETY: it changes a setting, under malloc's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

/// The bytes that the process may still map, if `ulimit -v` limits them.
#[cfg(target_os = "linux")]
fn address_space_left() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills in `limit`.
    let failed = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } != 0;
    if failed || limit.rlim_cur == libc::RLIM_INFINITY {
        return None;
    }
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mapped = 1024 * number_named("VmSize:", &status).unwrap_or(0);
    #[allow(clippy::unnecessary_cast, reason = "the limit has 32 bits on some machines")]
    Some((limit.rlim_cur as u64).saturating_sub(mapped))
}

/// Other systems do not enforce such a limit.
#[cfg(not(target_os = "linux"))]
fn address_space_left() -> Option<u64> {
    None
}

/// The number that follows a name, in a file of the kernel's.
fn number_named(name: &str, text: &str) -> Option<u64> {
    text.split_whitespace().skip_while(|&word| word != name).nth(1)?.parse().ok()
}

/// The bytes that the control group in this directory can still take, if it has a limit. The two
/// versions of control groups have different names for each figure, and a group has only one set.
fn left_in_group(group: &Path) -> Option<u64> {
    let read = |file: &str| fs::read_to_string(group.join(file)).unwrap_or_default();
    let number = |file: &str| read(file).trim().parse::<u64>().ok();
    let limits = ["memory.max", "memory.high", "memory.limit_in_bytes"];
    let limit = limits.into_iter().filter_map(number).min()?;
    let used = number("memory.current").or_else(|| number("memory.usage_in_bytes")).unwrap_or(0);
    // Cached files count as used, but give way to a heap.
    let stat = read("memory.stat");
    let entry = |name| number_named(&format!("total_{name}"), &stat).or(number_named(name, &stat));
    let cached = ["active_file", "inactive_file"].into_iter().filter_map(entry).sum();
    Some(limit.saturating_sub(used.saturating_sub(cached)))
}

/// The least that is left in any of a process's control groups or in those above them, given its
/// list of groups and where they are mounted. Slurm and systemd limit a group inside others.
fn left_in_groups(groups: &str, mount: &Path) -> Option<u64> {
    let left = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let root = mount.join(controllers);
        Path::new(group).ancestors().filter_map(|group| left_in_group(&root.join(group))).min()
    });
    left.min()
}

/// The free space where `dir` is or would be. If none is known, writing will tell.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn disk_free(dir: &Path) -> u64 {
    let dir = std::path::absolute(dir).unwrap_or_default();
    let stats = dir.ancestors().find_map(|dir| fs4::statvfs(dir).ok());
    stats.map_or(u64::MAX, |stats| free_of(stats.available_space(), stats.total_space()))
}

/// WebAssembly has no disk to ask.
#[cfg(target_family = "wasm")]
pub(crate) fn disk_free(_: &Path) -> u64 {
    free_of(0, 0)
}

/// Some file systems, such as ramfs, have no set size, and report 0 for both.
fn free_of(available: u64, total: u64) -> u64 {
    if total == 0 { u64::MAX } else { available }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_that_any_enclosing_group_has_left_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "max\n"),
            ("slurm/job/memory.max", "3000\n"),
            ("slurm/job/step/memory.max", "5000\n"),
            ("unit/memory.max", "9000\n"),
            ("unit/memory.high", "8000\n"),
            ("unit/memory.current", "7500\n"),
            ("unit/memory.stat", "anon 6000\nfile 1400\ninactive_file 1000\nactive_file 200\n"),
            ("memory/unit/memory.usage_in_bytes", "900\n"),
            ("memory/unit/memory.stat", "inactive_file 1\ntotal_inactive_file 400\n"),
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/unit/memory.limit_in_bytes", "7000\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |groups| left_in_groups(groups, mount.path());
        assert_eq!(limit("0::/slurm/job/step/task\n"), Some(3000));
        assert_eq!(limit("0::/slurm\n"), None);
        assert_eq!(limit("5:cpu:/slurm/job\n4:memory:/unit\n0::/\n"), Some(6500));
        assert_eq!(limit("0::/unit\n"), Some(1700));
        assert_eq!(limit(""), None);
    }

    #[test]
    fn a_file_system_without_a_size_is_not_full() {
        assert_eq!([free_of(0, 0), free_of(0, 100), free_of(7, 100)], [u64::MAX, 0, 7]);
    }
}
