//! How many CPUs, and how much memory, Linux lets this process use.
//!
//! `std::thread::available_parallelism` answers the first question too, but it allocates, and so
//! aborts the host when memory has run out. This works on the stack.

use super::cancel::without_cancellation;
use std::fs::File;
use std::io::{Cursor, Read, Write};

/// The process's affinity, capped by its cgroups' quotas.
pub fn cpus() -> usize {
    let mut mask = [0u64; 128];
    // SAFETY: the size is the mask's own. On failure the mask stays empty.
    unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    let affinity: usize = mask.iter().map(|word| word.count_ones() as usize).sum();
    affinity.min(of_own_groups(cpu_quota)).max(1)
}

/// In bytes: the machine's memory, capped by the process's limits and its cgroups'.
pub fn memory() -> usize {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it only fills in `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    // SAFETY: these only read numbers.
    let [pages, page] =
        unsafe { [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| libc::sysconf(name)) };
    let machine = (pages as usize).saturating_mul(page as usize);
    let own = limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA));
    machine.min(own).min(of_own_groups(memory_quota))
}

fn of_own_groups(quota: fn(&str, &str) -> usize) -> usize {
    without_cancellation(|| of_groups_in("/proc/self/cgroup", "/sys/fs/cgroup", quota))
}

fn of_groups_in(list: &str, root: &str, quota: fn(&str, &str) -> usize) -> usize {
    // Version 1 has a line for each of 14 controllers, and `read` takes no path of over 380 bytes.
    quota(root, read(&[list], &mut [0; 6144]).unwrap_or(""))
}

fn cpu_quota(root: &str, groups: &str) -> usize {
    tightest(root, groups, "cpu", &|number| {
        let version_2 = || number("/cpu.max", 0)?.checked_div(number("/cpu.max", 1)?);
        let period = || number("/cpu.cfs_period_us", 0);
        version_2().or_else(|| number("/cpu.cfs_quota_us", 0)?.checked_div(period()?))
    })
}

fn memory_quota(root: &str, groups: &str) -> usize {
    tightest(root, groups, "memory", &|number| {
        let files = ["/memory.max", "/memory.high", "/memory.limit_in_bytes"];
        files.into_iter().filter_map(|file| number(file, 0)).min()
    })
}

/// Reads a field of one of a cgroup's files.
type Number<'a> = &'a dyn Fn(&str, usize) -> Option<usize>;

/// The least `quota` among `groups` and their ancestors, in cgroup version 1 or 2.
fn tightest(
    root: &str,
    groups: &str,
    controller: &str,
    quota: &dyn Fn(Number) -> Option<usize>,
) -> usize {
    let mut least = usize::MAX;
    for line in groups.lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(group)) = (fields.next(), fields.next()) else {
            continue;
        };
        // Version 1 mounts a controller under its own name, or under those of all that share it.
        let mounts: &[&str] = match controllers {
            "" => &[""],
            _ if controllers.split(',').any(|name| name == controller) => {
                &[controllers, controller]
            }
            _ => continue,
        };
        for group in core::iter::successors(Some(group), |group| Some(group.rsplit_once('/')?.0)) {
            for mount in mounts {
                let number = |file: &str, field| {
                    let path = [root, "/", mount, group, file];
                    read(&path, &mut [0; 64])?.split_whitespace().nth(field)?.parse().ok()
                };
                least = least.min(quota(&number).unwrap_or(usize::MAX));
            }
        }
    }
    least
}

/// The start of the file whose path is the concatenation of `parts`.
fn read<'a>(parts: &[&str], buffer: &'a mut [u8]) -> Option<&'a str> {
    // `File::open` allocates for paths of 384 bytes or more.
    let mut path = Cursor::new([0; 380]);
    parts.iter().try_for_each(|part| path.write_all(part.as_bytes())).ok()?;
    let path = str::from_utf8(&path.get_ref()[..path.position() as usize]).ok()?;
    // The kernel's files come a page at a time.
    let (mut file, mut length) = (File::open(path).ok()?, 0);
    while let more @ 1.. = file.read(&mut buffer[length..]).ok()? {
        length += more;
    }
    str::from_utf8(&buffer[..length]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn agrees_with_the_standard_library() {
        assert_eq!(cpus(), std::thread::available_parallelism().unwrap().get());
    }

    #[test]
    fn the_tightest_ancestor_counts() {
        let root = std::env::temp_dir().join(format!("liblife-cgroup-{}", std::process::id()));
        for (file, text) in [
            ("a/cpu.max", "350000 100000\n"),
            ("a/b/cpu.max", "max 100000\n"),
            ("cpu/cpu.cfs_quota_us", "100000\n"),
            ("cpu/cpu.cfs_period_us", "50000\n"),
            ("cpu/c/cpu.cfs_quota_us", "-1\n"),
            ("cpuacct,cpu/d/cpu.cfs_quota_us", "50000\n"),
            ("cpuacct,cpu/d/cpu.cfs_period_us", "50000\n"),
            ("a/memory.max", "9000\n"),
            ("a/b/memory.max", "max\n"),
            ("e/memory.max", "9000\n"),
            ("e/memory.high", "8000\n"),
            ("memory/a/memory.limit_in_bytes", "7000\n"),
        ] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
        let (path, none) = (root.to_str().unwrap(), usize::MAX);
        let found = [
            "0::/a/b\n",
            "4:memory:/a\n3:cpu,cpuacct:/c\n",
            "3:cpuacct,cpu:/d\n",
            "0::/e\n",
            "0::/\n",
        ]
        .map(|groups| (cpu_quota(path, groups), memory_quota(path, groups)));
        // Kubernetes gives each controller a path of about 200 bytes.
        let long = format!("5:pids:/{}\n", "pod/".repeat(50)).repeat(13) + "4:memory:/a\n";
        fs::write(root.join("list"), long).unwrap();
        let last = of_groups_in(&format!("{path}/list"), path, memory_quota);
        fs::remove_dir_all(root).unwrap();
        assert_eq!(last, 7000);
        assert_eq!(found, [(3, 9000), (2, 7000), (1, none), (none, 8000), (none, none)]);
    }
}
