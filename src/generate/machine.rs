//! The memory and disk that a run may use.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The bytes of heap for a run.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    /// A run that needs more is refused.
    pub allowed: u64,
    /// A run takes up to this much to go faster.
    pub spare: u64,
}

impl Memory {
    /// What the user allows, or else three quarters of the machine or its control group, of which
    /// only half of what is unused now is spare.
    pub fn new(asked: Option<u64>) -> Self {
        if let Some(allowed) = asked {
            return Self { allowed, spare: allowed };
        }
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let limit = group_limit(&groups, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX);
        let allowed = system.total_memory().min(limit) / 4 * 3;
        Self { allowed, spare: system.available_memory().min(limit) / 2 }
    }
}

/// The tightest limit on a process's control groups and on those above them, given its list of
/// groups and where they are mounted. Slurm and systemd set it on a group inside others.
fn group_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mount.join(controllers), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let limit =
            |group| fs::read_to_string(mount.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group).ancestors().filter_map(limit).min()
    });
    limits.min()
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
    fn the_tightest_limit_of_any_enclosing_group_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("slurm/memory.max", "max\n"),
            ("slurm/job/memory.max", "3000\n"),
            ("slurm/job/step/memory.max", "5000\n"),
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/unit/memory.limit_in_bytes", "7000\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |groups| group_limit(groups, mount.path());
        assert_eq!(limit("0::/slurm/job/step/task\n"), Some(3000));
        assert_eq!(limit("0::/slurm\n"), None);
        assert_eq!(limit("5:cpu:/slurm/job\n4:memory:/unit\n0::/\n"), Some(7000));
        assert_eq!(limit(""), None);
    }

    #[test]
    fn a_file_system_without_a_size_is_not_full() {
        assert_eq!([free_of(0, 0), free_of(0, 100), free_of(7, 100)], [u64::MAX, 0, 7]);
    }
}
