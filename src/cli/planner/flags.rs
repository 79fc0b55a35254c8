//! The flags for `terraform plan`, and those of them that tfsift needs to know.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::cli::exit::Failure;

#[derive(Default)]
pub struct PlanFlags {
    /// From `-chdir`, which Terraform takes only before its command.
    pub directory: PathBuf,
    /// From `-out`, seen from the working directory.
    pub out: Option<PathBuf>,
    /// From `-var`.
    pub variables: Vec<(String, String)>,
    /// From `-var-file`.
    pub variable_files: Vec<PathBuf>,
    /// All but `-chdir`.
    pub passed: Vec<OsString>,
}

impl PlanFlags {
    pub fn read(words: Vec<PathBuf>) -> Result<Self, Failure> {
        if words.first().is_some_and(|first| !first.as_os_str().as_encoded_bytes().starts_with(b"-")) {
            return Err("--plan makes the plan, so it takes no PLAN; Terraform's flags go after `--`".into());
        }
        let mut flags = Self::default();
        let mut words = words.into_iter().map(PathBuf::into_os_string);
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let (flag, joined) = text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
            let flag = flag.strip_prefix("--").or(flag.strip_prefix('-')).unwrap_or_default();
            let apart = (joined.is_none() && matches!(flag, "chdir" | "out" | "var" | "var-file"))
                .then(|| words.next())
                .flatten();
            let value = apart.clone().or(joined.map(OsString::from)).unwrap_or_default();
            match flag {
                "chdir" => {
                    flags.directory = value.into();
                    continue;
                }
                "out" => flags.out = Some(PathBuf::from(value)).filter(|out| !out.as_os_str().is_empty()),
                "var-file" => flags.variable_files.push(value.into()),
                "var" => flags
                    .variables
                    .extend(value.to_string_lossy().split_once('=').map(|(name, value)| (name.into(), value.into()))),
                _ => {}
            }
            flags.passed.extend([word].into_iter().chain(apart));
        }
        Ok(Self { out: flags.out.map(|out| flags.directory.join(out)), ..flags })
    }

    /// What stands for the plan in its name and in the id of a comment: its file, or else its directory.
    pub fn place(&self) -> Option<&PathBuf> {
        self.out.as_ref().or(Some(&self.directory).filter(|directory| !directory.as_os_str().is_empty()))
    }
}
