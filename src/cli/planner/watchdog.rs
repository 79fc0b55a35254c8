//! Cleans up after a tfsift that is killed outright, as by `SIGKILL`.
//!
//! Terraform would run on alone, die of its closed output with the state still locked, and leave a plan full of secrets.
//! So a shell waits beside it, and learns of tfsift's death when its own standard input ends.

use std::io::Write;
use std::path::Path;
use std::process::Child;

pub struct Watchdog(Child);

impl Watchdog {
    /// `None` if there is no shell. `terraform` leads a process group, and its standard output is a pipe.
    #[cfg(unix)]
    pub fn start(terraform: &Child, temporary: Option<&Path>) -> Option<Self> {
        use std::os::fd::AsFd;
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        // A line on standard input means that Terraform needs no interrupt. Descriptor 1 is the reading end of
        // Terraform's output, which ends when Terraform does.
        const SCRIPT: &str = r#"
            read -r line || kill -s INT -- "-$1"
            while read -r line; do :; done
            while read -r line; do :; done <&1
            [ -z "$2" ] || command -p rm -f -- "$2"
        "#;
        let output = terraform.stdout.as_ref()?.as_fd().try_clone_to_owned().ok()?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "tfsift-watchdog"]).arg(terraform.id().to_string()).args(temporary);
        command.env_clear().stdin(Stdio::piped()).stdout(output).stderr(Stdio::null());
        // A signal to tfsift's group must not end it too.
        command.process_group(0).spawn().ok().map(Self)
    }

    #[cfg(not(unix))]
    pub fn start(_terraform: &Child, _temporary: Option<&Path>) -> Option<Self> {
        None
    }

    /// For when Terraform has ended, or has had its interrupt.
    pub fn spare_terraform(&mut self) {
        if let Some(stdin) = &mut self.0.stdin {
            let _ = stdin.write_all(b"\n");
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
