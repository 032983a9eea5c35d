//! The way from a variable to a value, by which the estimator asks for sizes.
//!
//! Upstream: cel-go's `checker/cost.go` (`addPath`).

use smallvec::SmallVec;

use super::{CostStep, Sizes};

/// The paths from a variable to the parts of it that an expression reads.
///
/// cel-go extends a path with Go's `append`, which writes in place while the slice has room. So
/// `x.a` and a later `x.b` can share their last step, and the size of the first is then looked up
/// as that of the second. The server's verdict depends on this, so the buffers here grow alike.
#[derive(Default)]
pub(super) struct SizePaths<'a> {
    steps: Vec<Option<CostStep<'a>>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SizePath {
    start: usize,
    length: usize,
    capacity: usize,
}

impl<'a> SizePaths<'a> {
    /// `None` is a step that leads nowhere: a variable's name, or the index of a list.
    pub fn extend(&mut self, mut path: SizePath, step: Option<CostStep<'a>>) -> SizePath {
        if path.length == path.capacity {
            let start = self.steps.len();
            self.steps.extend_from_within(path.start..path.start + path.length);
            path = SizePath { start, length: path.length, capacity: (path.capacity * 2).max(1) };
            self.steps.resize(start + path.capacity, None);
        }
        self.steps[path.start + path.length] = step;
        SizePath { length: path.length + 1, ..path }
    }

    /// The size at the end of the path, or one `further` step on.
    pub fn max_size(
        &self,
        path: SizePath,
        further: Option<CostStep<'a>>,
        sizes: &dyn Sizes,
    ) -> Option<u64> {
        let (_, steps) = self.steps[path.start..path.start + path.length].split_first()?;
        let mut steps = steps.iter().copied().collect::<Option<SmallVec<[_; 8]>>>()?;
        steps.extend(further);
        sizes.max_size(&steps)
    }
}
