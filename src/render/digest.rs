//! Quick 64-bit digests, which stand for geometry in caches and for paths in comparing frames.

/// A digest of the words added to it, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    #[inline]
    pub fn word(self, word: u64) -> Self {
        // Folding a wide product lets every bit of the word reach every bit of the digest.
        let product = u128::from(self.0 ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        Self(product as u64 ^ (product >> 64) as u64)
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        self.word(other.0.rotate_left(23))
    }

    /// Adds plain data, which is a whole number of words long.
    #[inline]
    pub fn data<T: bytemuck::NoUninit>(self, data: &[T]) -> Self {
        let (words, rest) = bytemuck::cast_slice::<T, u8>(data).as_chunks::<8>();
        debug_assert!(rest.is_empty());
        words.iter().fold(self, |digest, word| digest.word(u64::from_ne_bytes(*word)))
    }
}
