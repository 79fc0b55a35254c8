//! Passes an interrupt on to Terraform, once, and outlives it to clean up.
//!
//! A second interrupt makes Terraform exit with its state still locked. A terminal signals a whole process group and a
//! CI often only tfsift, so Terraform gets a group of its own and hears of either through tfsift alone.

use std::io;
use std::path::Path;
use std::process::{self, Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::watchdog::Watchdog;
use crate::cli::terminal::log;

static STATE: Mutex<InterruptState> =
    Mutex::new(InterruptState { is_held: false, is_interrupted: false, child: None, watchdog: None });

struct InterruptState {
    /// Something must be cleaned up before tfsift may end.
    is_held: bool,
    is_interrupted: bool,
    child: Option<u32>,
    watchdog: Option<Watchdog>,
}

/// While this lives, an interrupt does not end tfsift.
pub struct Hold(());

fn state() -> MutexGuard<'static, InterruptState> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_interrupt() {
    let mut state = state();
    if !state.is_held {
        process::exit(1);
    }
    if !state.is_interrupted && state.child.is_some() {
        log("interrupted; waiting for Terraform to release its lock, which another interrupt may leave behind");
    }
    state.is_interrupted = true;
    if let Some(child) = state.child {
        pass_on(child);
    }
    if let Some(watchdog) = &mut state.watchdog {
        watchdog.spare_terraform();
    }
}

#[cfg(unix)]
fn listen() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT])?;
    std::thread::Builder::new().spawn(move || {
        for _ in signals.forever() {
            on_interrupt();
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn listen() -> io::Result<()> {
    ctrlc::set_handler(on_interrupt).map_err(io::Error::other)
}

#[cfg(unix)]
fn pass_on(child: u32) {
    use nix::sys::signal::{Signal, killpg};
    let _ = killpg(nix::unistd::Pid::from_raw(child.cast_signed()), Signal::SIGINT);
}

/// A console sends Ctrl-C to all of its processes.
#[cfg(not(unix))]
fn pass_on(_child: u32) {}

impl Hold {
    /// A process makes at most one.
    pub fn new() -> Result<Self, String> {
        let mut state = state();
        listen().map_err(|error| format!("cannot prepare for an interrupt: {error}"))?;
        state.is_held = true;
        Ok(Self(()))
    }

    /// Starts the command, and has `wait` wait for it. `temporary` is deleted if tfsift is killed before the hold ends.
    pub fn run<T>(
        &self,
        command: &mut Command,
        temporary: Option<&Path>,
        wait: impl FnOnce(Child) -> io::Result<T>,
    ) -> io::Result<T> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut locked = state();
        if locked.is_interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let child = command.spawn()?;
        locked.child = Some(child.id());
        // A command that keeps the terminal has no watchdog, and that of the plan still deletes the file.
        locked.watchdog = Watchdog::start(&child, temporary).or(locked.watchdog.take());
        drop(locked);

        let result = wait(child);
        let mut locked = state();
        locked.child = None;
        if let Some(watchdog) = &mut locked.watchdog {
            watchdog.spare_terraform();
        }
        result
    }

    pub fn is_interrupted(&self) -> bool {
        state().is_interrupted
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut state = state();
        state.watchdog = None;
        state.is_held = false;
    }
}
