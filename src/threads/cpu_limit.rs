//! How many CPUs Linux lets this process use: its affinity, capped by its cgroups' quotas.
//!
//! `std::thread::available_parallelism` answers the same question, but it allocates, and so aborts
//! the host when memory has run out. This works on the stack.

use std::fs::File;
use std::io::{Cursor, Read, Write};

pub fn cpus() -> usize {
    let mut groups = [0; 2048];
    let groups = read(&["/proc/self/cgroup"], &mut groups).unwrap_or("");
    affinity().min(quota("/sys/fs/cgroup", groups)).max(1)
}

fn affinity() -> usize {
    let mut mask = [0u64; 128];
    // SAFETY: the size is the mask's own. On failure the mask stays empty.
    unsafe { libc::sched_getaffinity(0, size_of_val(&mask), mask.as_mut_ptr().cast()) };
    mask.iter().map(|word| word.count_ones() as usize).sum()
}

/// The tightest quota, in whole CPUs, of `groups` and their ancestors, in cgroup version 1 or 2.
fn quota(root: &str, groups: &str) -> usize {
    let number = |path: &[&str], field| {
        read(path, &mut [0; 64])?.split_whitespace().nth(field)?.parse::<usize>().ok()
    };
    let mut least = usize::MAX;
    for line in groups.lines() {
        let mut fields = line.splitn(3, ':').skip(1);
        let (Some(controllers), Some(mut group)) = (fields.next(), fields.next()) else {
            continue;
        };
        let (mount, time, period, period_field) = match controllers {
            "" => ("", "/cpu.max", "/cpu.max", 1),
            _ if controllers.split(',').any(|name| name == "cpu") => {
                ("/cpu", "/cpu.cfs_quota_us", "/cpu.cfs_period_us", 0)
            }
            _ => continue,
        };
        loop {
            let share = number(&[root, mount, group, time], 0).and_then(|time| {
                time.checked_div(number(&[root, mount, group, period], period_field)?)
            });
            least = least.min(share.unwrap_or(usize::MAX));
            let Some((parent, _)) = group.rsplit_once('/') else {
                break;
            };
            group = parent;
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
    let length = File::open(path).ok()?.read(buffer).ok()?;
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
        ] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
        let found = ["0::/a/b\n", "4:memory:/a\n3:cpu,cpuacct:/c\n", "0::/\n"]
            .map(|groups| quota(root.to_str().unwrap(), groups));
        fs::remove_dir_all(root).unwrap();
        assert_eq!(found, [3, 2, usize::MAX]);
    }
}
