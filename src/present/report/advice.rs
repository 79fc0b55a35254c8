//! What would cure a change in the HCL.

use crate::analyze::advice::{Obstacle, Remedy};
use crate::present::mask::{Masked, MaskedAddress};

#[derive(Clone, Debug)]
pub(crate) struct ShownAdvice {
    /// Instances of one block. For a rename, the old ones.
    pub addresses: Vec<MaskedAddress>,
    pub remedy: Remedy<Masked>,
    /// The file, from the root module's directory, and the line.
    pub place: Option<(Masked, u32)>,
    /// `None` if `fix` can write it.
    pub obstacle: Option<Obstacle>,
}
