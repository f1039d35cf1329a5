//! The work-items of a launch.

use crate::Kernel;
use crate::error::{Result, error};

/// The index space of a launch, in one to three dimensions. Sizes count work-items, on Vulkan too.
///
/// ```
/// let range = llspv_run::Range::new([640, 480]).local([16, 16]).offset([0, 8]);
/// ```
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Range {
    pub(crate) global: Vec<usize>,
    pub(crate) local: Option<Vec<usize>>,
    pub(crate) offset: Option<Vec<usize>>,
}

impl Range {
    /// A range with this many work-items in each dimension.
    pub fn new(global: impl Into<Vec<usize>>) -> Self {
        Self { global: global.into(), local: None, offset: None }
    }

    /// A launch as CUDA spells it: so many blocks in each dimension, each of so many threads.
    ///
    /// ```
    /// use llspv_run::Range;
    ///
    /// assert_eq!(Range::blocks([40, 30], [16]), Range::new([640, 30]).local([16, 1]));
    /// ```
    pub fn blocks(grid: impl Into<Vec<usize>>, block: impl Into<Vec<usize>>) -> Self {
        let mut grid = grid.into();
        let mut block = block.into();
        let dimensions = grid.len().max(block.len());
        grid.resize(dimensions, 1);
        block.resize(dimensions, 1);
        let global: Vec<usize> =
            grid.iter().zip(&block).map(|(blocks, threads)| blocks.saturating_mul(*threads)).collect();
        Self::new(global).local(block)
    }

    /// Sets the size of a work-group. The default is the size that the kernel requires, or else one that fits.
    pub fn local(mut self, local: impl Into<Vec<usize>>) -> Self {
        self.local = Some(local.into());
        self
    }

    /// Sets the global id of the first work-item.
    pub fn offset(mut self, offset: impl Into<Vec<usize>>) -> Self {
        self.offset = Some(offset.into());
        self
    }

    /// Checks the range, and gives it the work-group size that `kernel` requires.
    /// In the result, all parts have the same one to three dimensions, and no size is zero.
    pub(crate) fn fitted_to(mut self, kernel: &Kernel) -> Result<Self> {
        let dimensions = self.global.len();
        if !(1..=3).contains(&dimensions) {
            return Err(error!(Launch, "a range has 1 to 3 dimensions, not {dimensions}"));
        }
        if let Some(part) = self.local.iter().chain(&self.offset).find(|part| part.len() != dimensions) {
            return Err(error!(Launch, "{part:?} and the global size {:?} differ in dimensions", self.global));
        }
        if let Some(required) = kernel.required_local_size {
            let local = self.local.get_or_insert_with(|| required[..dimensions].to_vec());
            if padded(local, 1) != required {
                return Err(error!(Launch, "`{}` requires a local size of {required:?}, not {local:?}", kernel.name));
            }
        }
        if let Some(size) = self.local.iter().chain([&self.global]).find(|size| size.contains(&0)) {
            return Err(error!(Launch, "the size {size:?} has no work-items"));
        }
        match kernel.most_threads {
            Some(most) => self.in_whole_blocks(&kernel.name, most),
            None => Ok(self),
        }
    }

    /// A kernel from CUDA knows neither an offset nor a partial block, and counts on the bound of its blocks.
    fn in_whole_blocks(mut self, kernel: &str, most_threads: usize) -> Result<Self> {
        const USUAL_THREADS: usize = 128;
        let block = self.local.get_or_insert_with(|| {
            let mut widths = 1..=most_threads.min(USUAL_THREADS);
            let mut block = vec![1; self.global.len()];
            block[0] = widths.rfind(|&width| self.global[0].is_multiple_of(width)).unwrap_or(1);
            block
        });
        if block.iter().copied().fold(1, usize::saturating_mul) > most_threads {
            return Err(error!(Launch, "a block of `{kernel}` has at most {most_threads} threads, not {block:?}"));
        }
        if self.global.iter().zip(&*block).any(|(threads, side)| !threads.is_multiple_of(*side)) {
            return Err(error!(Launch, "{:?} threads are no whole blocks of {block:?}", self.global));
        }
        if self.offset.iter().flatten().any(|&offset| offset != 0) {
            return Err(error!(Launch, "`{kernel}` is from CUDA or HIP, which have no global offset"));
        }
        Ok(self)
    }
}

/// Checks a work-group against a device's limits for each side, and for all of them together.
pub(crate) fn check_group(local: &[usize], sides: &[usize], volume: usize) -> Result<()> {
    if local.iter().zip(sides).any(|(size, most)| size > most) || local.iter().product::<usize>() > volume {
        return Err(error!(Unsupported, "a group of {local:?} exceeds the device's {sides:?}, or {volume} in all"));
    }
    Ok(())
}

/// Extends `values` to three dimensions.
pub(crate) fn padded<T: Copy>(values: &[T], fill: T) -> [T; 3] {
    std::array::from_fn(|axis| values.get(axis).copied().unwrap_or(fill))
}
