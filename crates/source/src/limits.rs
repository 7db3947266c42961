//! Bounds on the input. Below them, time and memory grow in proportion to the text.

/// The largest file, in bytes.
pub const FILE_BYTES: usize = 128 << 20;

/// How deep lists and mappings may nest, with aliases expanded.
pub const DEPTH: usize = 128;

/// How many values a document's aliases may stand for, given its size in bytes.
pub const fn alias_budget(bytes: usize) -> usize {
    bytes.saturating_add(20_000)
}

/// Towards that budget, a string counts as one more value for each so many bytes.
pub const BYTES_PER_VALUE: usize = 64;
