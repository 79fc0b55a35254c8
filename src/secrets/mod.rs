//! Finds what `present` must mask in a plan's text. There are two kinds:
//!
//! - **Secrets**, which a plan or a rule marks. Terraform's marks do not follow a value that is copied or moved, so the
//!   secrets of all plans in a run are gathered, and their copies are masked wherever they stand.
//! - **Credentials**, which nothing marks, and which are guessed from a name or a shape. A guess is masked only where
//!   it stands, and has no bearing on how values are compared.
//!
//! | To close a leak of | Start in |
//! |---|---|
//! | A secret in a place that is not read | `gather.rs`, `parts.rs` |
//! | A copy that is written in another way | `spellings.rs` |
//! | A credential with another name or prefix | `data/secrets.toml` |
//! | A credential of another shape | `shapes.rs`, `assignments.rs` |
//! | Something that an error quotes | `messages.rs` |

mod assignments;
mod credentials;
mod gather;
mod guess;
mod harmless;
mod marks;
mod messages;
mod parts;
mod search;
mod shapes;
mod spellings;
mod variables;
mod vocabulary;

pub(crate) use credentials::Suspicion;
pub(crate) use gather::gather;
pub(crate) use harmless::{is_host, is_ip, is_ordinary, is_secret_like, is_token_like, may_name_key, may_store};
pub(crate) use marks::mark_by_rules;
pub(crate) use messages::Messages;
pub(crate) use search::{MarkedAt, SecretIndex};
pub(crate) use variables::Variables;
