//! Passes an interrupt on to Terraform, once, and outlives it to clean up.
//!
//! A second interrupt makes Terraform exit with its state still locked. A terminal signals a whole process group and a
//! CI often only tfsift, so Terraform gets a group of its own and hears of either through tfsift alone.

use std::io;
use std::process::{self, Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::cli::terminal::log;

static STATE: Mutex<State> = Mutex::new(State { is_held: false, is_interrupted: false, child: None });

struct State {
    /// Something must be cleaned up before tfsift may end.
    is_held: bool,
    is_interrupted: bool,
    child: Option<u32>,
}

/// While this lives, an interrupt does not end tfsift.
pub struct Hold(());

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_interrupt() {
    let mut state = state();
    if !state.is_held {
        process::exit(1);
    }
    if !std::mem::replace(&mut state.is_interrupted, true) {
        log("interrupted; waiting for Terraform to release its lock, which another interrupt may leave behind");
    }
    state.child.into_iter().for_each(pass_on);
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
    pub fn new() -> io::Result<Self> {
        state().is_held = true;
        ctrlc::set_handler(on_interrupt).map_err(io::Error::other)?;
        Ok(Self(()))
    }

    /// Starts the command, and has `wait` wait for it.
    pub fn run<T>(&self, command: &mut Command, wait: impl FnOnce(Child) -> io::Result<T>) -> io::Result<T> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut locked = state();
        if locked.is_interrupted {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let child = command.spawn()?;
        locked.child = Some(child.id());
        drop(locked);
        let result = wait(child);
        state().child = None;
        result
    }

    pub fn is_interrupted(&self) -> bool {
        state().is_interrupted
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        state().is_held = false;
    }
}
