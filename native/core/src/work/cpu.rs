//! What this processor can do. The library is built for any of its family, so this is asked at run time.

use std::sync::LazyLock;

/// Proof that the processor has AVX2 and the bit instructions that came with it.
#[derive(Clone, Copy)]
pub(crate) struct Avx2(());

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        static IS_THERE: LazyLock<bool> = LazyLock::new(|| {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt")
                && std::env::var_os("LIB_PATH_NO_AVX2").is_none()
        });
        IS_THERE.then_some(Self(()))
    }

    /// Compiles `work` for these instructions, with all that is inlined into it.
    #[expect(unsafe_code, reason = "the benchmark pays for vector instructions")]
    #[expect(clippy::unused_self, reason = "it is the proof")]
    #[inline]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn compiled_for_it<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` proves that the features are there.
        unsafe { compiled_for_it(work) }
    }
}
