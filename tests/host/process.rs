//! Runs a test in a process of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

const CHILD: &str = "NDEXEC_TEST_CHILD";
const STARTED: &str = "running in a process of its own";

/// Turns a hang of this process into a failure.
fn start_watchdog() {
    // SAFETY: alarm has no preconditions.
    unsafe { libc::alarm(120) };
}

/// Runs the calling test again in a new process with `environment`, which must exit cleanly and
/// print nothing on stderr.
pub fn isolated_with(environment: &[(&str, &str)], test: impl FnOnce()) {
    if std::env::var_os(CHILD).is_some() {
        println!("{STARTED}");
        start_watchdog();
        return test();
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    let output = command.env(CHILD, "1").envs(environment.iter().copied()).output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains(STARTED) && stderr.is_empty(), "{}\n{stderr}", output.status);
}

/// As [`isolated_with`], with four threads however many cores there are.
pub fn isolated(test: impl FnOnce()) {
    isolated_with(&[("NDEXEC_THREADS", "4")], test);
}

pub fn in_forked_child(test: impl FnOnce()) {
    // SAFETY: the child runs only `test`, and leaves without returning.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            start_watchdog();
            libc::_exit(catch_unwind(AssertUnwindSafe(test)).is_err().into());
        }
        let mut status = -1;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        assert_eq!(status, 0, "the forked child failed");
    }
}

/// Lets this process map only `headroom` more bytes.
pub fn cap_address_space(headroom: u64) {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.trim().strip_suffix(" kB"));
    let cap = kilobytes.unwrap().parse::<u64>().unwrap() * 1024 + headroom;
    // SAFETY: the limit is a valid struct.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: cap, rlim_max: cap }) }, 0);
}
