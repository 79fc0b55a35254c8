//! The labels of `--labels`: which one a report earns, and what each is called.

use tfsift::{Report, Trust};

/// GitHub's limit, in characters. It is the tightest, so a label has one name on every forge.
const MAX_BYTES: usize = 50;
/// What is kept of a prefix when a name must be cut, so that some of the stack's name fits too.
const CUT_PREFIX_BYTES: usize = 16;

/// From the mildest to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    NoChanges,
    Noise,
    Changes,
    Destroy,
    Failed,
}

impl Finding {
    pub const ALL: [Self; 5] = [Self::NoChanges, Self::Noise, Self::Changes, Self::Destroy, Self::Failed];

    pub fn of(report: &Report, trust: Trust) -> Self {
        let summary = report.summary();
        if report.has_errors() {
            Self::Failed
        } else if report.is_destructive() {
            Self::Destroy
        } else if report.has_changes(trust) {
            Self::Changes
        } else if summary.noise + summary.likely > 0 {
            Self::Noise
        } else {
            Self::NoChanges
        }
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|finding| finding.word() == word)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::NoChanges => "no-changes",
            Self::Noise => "noise",
            Self::Changes => "changes",
            Self::Destroy => "destroy",
            Self::Failed => "failed",
        }
    }

    pub fn color(self) -> &'static str {
        match self {
            Self::NoChanges => "#2da44e",
            Self::Noise => "#8c959f",
            Self::Changes => "#d4a72c",
            Self::Destroy => "#cf222e",
            Self::Failed => "#82071e",
        }
    }
}

/// The labels of one stack. Merge rules name them, so the form must never change.
pub struct LabelNames {
    /// All that comes before the finding.
    stem: String,
}

impl LabelNames {
    /// A stack's name that a forge could take for another's, or that must be cut, gains a digest of itself:
    /// `prod` gives `tfsift:prod:`, and `Prod` gives `tfsift:Prod~XXXXXXXX:`.
    pub fn new(prefix: &str, stack: &str) -> Self {
        // Forges split a name at these, and trim it.
        let prefix = prefix.trim_start().replace(|c: char| c.is_control() || ",;".contains(c), "-");
        // GitLab keeps one label for all that comes before the last `::`, so each stack needs its own.
        let separator = if prefix.contains("::") { "::" } else { ":" };
        let room = MAX_BYTES - Finding::NoChanges.word().len();
        let whole = if stack.is_empty() { prefix.clone() } else { format!("{prefix}{stack}{separator}") };
        if whole.len() <= room && is_plain(stack) {
            return Self { stem: whole };
        }

        let mut digest = flate2::Crc::new();
        digest.update(whole.as_bytes());
        let end = format!("~{:08x}{separator}", digest.sum());
        let room = room - end.len();
        let stack = stack.replace(|c: char| !c.is_alphanumeric() && !"-_./@".contains(c), "-");
        let prefix_bytes = room.saturating_sub(stack.len()).max(CUT_PREFIX_BYTES);
        let start = &prefix[..prefix.floor_char_boundary(prefix_bytes)];
        // The end of a path says the most.
        let cut_bytes = stack.len().saturating_sub(room - start.len());
        let middle = &stack[stack.ceil_char_boundary(cut_bytes)..];
        Self { stem: format!("{start}{middle}{end}") }
    }

    pub fn stem(&self) -> &str {
        &self.stem
    }

    pub fn of(&self, finding: Finding) -> String {
        format!("{}{}", self.stem, finding.word())
    }
}

/// Most forges ignore case, and a doubled colon would make a scope on GitLab.
fn is_plain(stack: &str) -> bool {
    let is_plain_byte = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_./@".contains(&byte);
    stack.is_empty() || stack.split(':').all(|part| !part.is_empty() && part.bytes().all(is_plain_byte))
}
