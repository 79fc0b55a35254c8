//! One thing as it is before and after a change.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
pub(crate) struct Sides<T> {
    pub before: T,
    pub after: T,
}

impl<T> Sides<T> {
    pub fn new(before: T, after: T) -> Self {
        Self { before, after }
    }

    pub fn map<U>(self, mut each: impl FnMut(T) -> U) -> Sides<U> {
        Sides { before: each(self.before), after: each(self.after) }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { before: &self.before, after: &self.after }
    }
}
