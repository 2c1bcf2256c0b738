//! What this processor can do. The library is built for any of its family, so this is asked at run time.

use std::sync::LazyLock;

/// Proof that the processor has AVX-512 F, CD and DQ, BMI 1 and 2, and LZCNT.
#[derive(Clone, Copy)]
pub(crate) struct Avx512(());

impl Avx512 {
    #[inline]
    pub fn detect() -> Option<Self> {
        // Older processors with AVX-512 slow their clocks to run it. VBMI2 tells them apart.
        static IS_THERE: LazyLock<bool> = LazyLock::new(|| {
            is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512cd")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vbmi2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && std::env::var_os("LIB_PATH_NO_AVX512").is_none()
        });
        IS_THERE.then_some(Self(()))
    }
}
